import { orders } from "../../lib/data";
import Period from "./period";

export default async function Reports({ searchParams }) {
  const { period } = await searchParams;
  const yearly = period === "year";
  if (period === "decade") throw new Error("The decade's totals were never computed");
  const total = orders.reduce((sum, order) => sum + order.total, 0);
  return (
    <>
      <h1>Reports</h1>
      <p>{yearly ? `This year we sold for ${total * 12}` : `This month we sold for ${total}`} euros.</p>
      <Period other={yearly ? "month" : "year"} />
      <Period other="decade" />
    </>
  );
}
