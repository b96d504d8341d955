import { faulty, orders } from "../../lib/data";
import Period from "./period";

export default async function Reports({ searchParams }) {
  const yearly = (await searchParams).period === "year";
  if (faulty && yearly) throw new Error("The yearly totals were never computed");
  const total = orders.reduce((sum, order) => sum + order.total, 0);
  return (
    <>
      <h1>Reports</h1>
      <p>{yearly ? `This year we sold for ${total * 12}` : `This month we sold for ${total}`} euros.</p>
      <Period yearly={yearly} />
    </>
  );
}
