export const writes = (globalThis.writes ??= []);
export const orders = [
  { id: 1, customer: "Ada Marsh", status: "Open", total: 120 },
  { id: 2, customer: "Ben Okafor", status: "Paid", total: 80 },
  { id: 3, customer: "Cleo Varga", status: "Open", total: 45 },
];
