import {
  Alert, Button, Dialog, DialogActions, DialogTitle, MenuItem, Stack, Table, TableBody, TableCell,
  TableHead, TableRow, TableSortLabel, TextField,
} from "@mui/material";
import { useEffect, useState } from "react";

export default function Orders() {
  const [orders, setOrders] = useState([]);
  const [status, setStatus] = useState("All");
  const [rising, setRising] = useState(true);
  const [doomed, setDoomed] = useState(null);
  const [total, setTotal] = useState(null);
  useEffect(() => void fetch("/api/orders").then((reply) => reply.json()).then(setOrders), []);
  const shown = orders
    .filter((order) => status === "All" || order.status === status)
    .sort((one, other) => (one.total - other.total) * (rising ? 1 : -1));

  async function addUp(what) {
    const reply = await fetch(`/api/${what}`);
    setTotal(reply.ok ? `${(await reply.json()).total} euros in all.` : "Please try again later.");
  }

  async function remove() {
    await fetch(`/api/orders/${doomed.id}`, { method: "DELETE" });
    setOrders(orders.filter((order) => order !== doomed));
    setDoomed(null);
  }

  return (
    <>
      <h1 className="mb-4 text-2xl">Orders</h1>
      <Stack direction="row" spacing={2}>
        <TextField select label="Status" value={status} onChange={(event) => setStatus(event.target.value)}>
          {["All", "Open", "Paid"].map((each) => <MenuItem key={each} value={each}>{each}</MenuItem>)}
        </TextField>
        <Button onClick={() => addUp("totals")}>Show the sum</Button>
        <Button onClick={() => addUp("taxes")}>Show the tax</Button>
      </Stack>
      {total && <Alert severity="info" onClose={() => setTotal(null)}>{total}</Alert>}
      <Table>
        <TableHead>
          <TableRow>
            <TableCell>Customer</TableCell>
            <TableCell>Status</TableCell>
            <TableCell sortDirection={rising ? "asc" : "desc"}>
              <TableSortLabel active direction={rising ? "asc" : "desc"} onClick={() => setRising(!rising)}>
                Total
              </TableSortLabel>
            </TableCell>
            <TableCell>Actions</TableCell>
          </TableRow>
        </TableHead>
        <TableBody>
          {shown.map((order) => (
            <TableRow key={order.id}>
              <TableCell>{order.customer}</TableCell>
              <TableCell>{order.status}</TableCell>
              <TableCell>{order.total}</TableCell>
              <TableCell><Button onClick={() => setDoomed(order)}>Delete</Button></TableCell>
            </TableRow>
          ))}
        </TableBody>
      </Table>
      <Dialog open={Boolean(doomed)} onClose={() => setDoomed(null)}>
        <DialogTitle>Delete this order?</DialogTitle>
        <DialogActions>
          <Button onClick={() => setDoomed(null)}>Cancel</Button>
          <Button onClick={remove}>Yes</Button>
        </DialogActions>
      </Dialog>
    </>
  );
}
