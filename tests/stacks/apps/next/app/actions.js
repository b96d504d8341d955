"use server";

import { revalidatePath } from "next/cache";
import { orders, writes } from "../lib/data";

export async function addOrder(form) {
  writes.push("addOrder");
  orders.push({ id: orders.length + 1, customer: form.get("customer"), status: "Open", total: 0 });
  revalidatePath("/");
}

export async function markPaid(id) {
  writes.push("markPaid");
  orders.find((order) => order.id === id).status = "Paid";
  revalidatePath("/");
}

export async function listStock() {
  return [{ name: "Rope", count: 12 }, { name: "Anchor", count: 3 }, { name: "Sail", count: 7 }];
}
