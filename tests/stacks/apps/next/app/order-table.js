"use client";

import * as Select from "@radix-ui/react-select";
import Link from "next/link";
import { useState } from "react";

export default function OrderTable({ orders }) {
  const [status, setStatus] = useState("All");
  const shown = orders.filter((order) => status === "All" || order.status === status);

  function choose(value) {
    if (value === "Overdue") throw new Error("The ledger of payments is missing");
    setStatus(value);
  }

  return (
    <>
      <Select.Root value={status} onValueChange={choose}>
        <Select.Trigger aria-label="Status"><Select.Value /></Select.Trigger>
        <Select.Portal>
          <Select.Content position="popper" className="border bg-white">
            <Select.Viewport>
              {["All", "Paid", "Overdue"].map((each) => (
                <Select.Item key={each} value={each} className="px-4 py-1">
                  <Select.ItemText>{each}</Select.ItemText>
                </Select.Item>
              ))}
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
      <table>
        <thead><tr><th>Customer</th><th>Status</th><th>Total</th></tr></thead>
        <tbody>
          {shown.map((order) => (
            <tr key={order.id}>
              <td><Link href={`/orders/${order.id}`}>{order.customer}</Link></td>
              <td>{order.status}</td>
              <td>{order.total}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
