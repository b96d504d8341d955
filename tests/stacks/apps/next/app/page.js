import { orders } from "../lib/data";
import NewOrder from "./new-order";
import OrderTable from "./order-table";

export default function Orders() {
  return (
    <>
      <h1>Orders</h1>
      <NewOrder />
      <OrderTable orders={orders} />
    </>
  );
}
