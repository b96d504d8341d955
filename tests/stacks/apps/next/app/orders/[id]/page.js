import { notFound } from "next/navigation";
import { orders } from "../../../lib/data";
import { markPaid } from "../../actions";

export default async function Order({ params }) {
  const { id } = await params;
  const order = orders.find((each) => String(each.id) === id) ?? notFound();
  return (
    <>
      <h1>Order {order.id}</h1>
      <p>For {order.customer}, over {order.total} euros.</p>
      <form action={markPaid.bind(null, order.id)}><button>Mark as paid</button></form>
    </>
  );
}
