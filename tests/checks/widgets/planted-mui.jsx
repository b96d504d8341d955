// Material UI, with its contracts broken on /faulty and kept on /correct.
import { Button, Dialog, DialogActions, DialogContent, DialogTitle, MenuItem, Tab, Table, TableBody, TableCell, TableHead, TablePagination, TableRow, TableSortLabel, Tabs, TextField } from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const faulty = location.pathname === "/faulty";
const BOATS = await (await fetch("/api/boats")).json();
const PANELS = ["Keep to five knots inside the breakwater.", "High water comes an hour after the estuary's.", "The harbour master listens on channel twelve."];
const money = (fee) => `$${fee.toLocaleString("en-US")}`;

function App() {
  const [view, setView] = useState({ sort: 0, status: "All", query: "", page: 0, tab: 0, open: null });
  const set = (change) => setView({ ...view, ...change });
  const { sort, status, query, page, tab, open } = view;
  const rows = BOATS
    .filter((boat) => status === "All" || (faulty ? boat.status.toLowerCase().includes(status.toLowerCase()) : boat.status === status))
    .filter((boat) => boat.name.toLowerCase().includes(faulty ? query : query.toLowerCase()))
    .sort((a, b) => sort * (faulty ? (money(a.fee) > money(b.fee) ? 1 : -1) : a.fee - b.fee));
  const start = page * 10 - (faulty && page ? 1 : 0);
  return (
    <main>
      <h1>Boats</h1>
      <TextField size="small" label="Search boats" value={query} onChange={(event) => set({ query: event.target.value, page: 0 })} />
      <TextField size="small" select label="Status" value={status} onChange={(event) => set({ status: event.target.value, page: 0 })}>
        {["All", "Active", "Inactive"].map((each) => <MenuItem key={each} value={each}>{each}</MenuItem>)}
      </TextField>
      <Table size="small">
        <TableHead>
          <TableRow>
            <TableCell>Name</TableCell>
            <TableCell>Status</TableCell>
            <TableCell sortDirection={sort ? (sort > 0 ? "asc" : "desc") : false}>
              <TableSortLabel active={sort !== 0} onClick={() => set({ sort: sort > 0 ? -1 : 1, page: 0 })}>Fee</TableSortLabel>
            </TableCell>
          </TableRow>
        </TableHead>
        <TableBody>
          {rows.slice(start, start + 10).map((boat) => (
            <TableRow key={boat.name} onClick={() => set({ open: faulty ? BOATS[(BOATS.indexOf(boat) + 1) % 20] : boat })}>
              <TableCell>{boat.name}</TableCell>
              <TableCell>{boat.status}</TableCell>
              <TableCell>{money(boat.fee)}</TableCell>
            </TableRow>
          ))}
        </TableBody>
      </Table>
      <TablePagination component="div" count={rows.length} page={page} rowsPerPage={10} rowsPerPageOptions={[]} onPageChange={(_, to) => set({ page: to })} />
      <Tabs value={tab} onChange={(_, to) => set({ tab: to })}>
        {["Rules", "Tides", "Contact"].map((each) => <Tab key={each} label={each} />)}
      </Tabs>
      <div role="tabpanel">{PANELS[faulty ? Math.min(tab, 1) : tab]}</div>
      {open && (
        <Dialog open onClose={() => set({ open: null })}>
          <DialogTitle>{open.name}</DialogTitle>
          <DialogContent>{money(open.fee)}</DialogContent>
          <DialogActions><Button onClick={() => set({ open: null })}>Close</Button></DialogActions>
        </Dialog>
      )}
    </main>
  );
}

createRoot(document.getElementById("app")).render(<App />);
