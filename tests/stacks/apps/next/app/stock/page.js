"use client";

import { useEffect, useState } from "react";
import { listStock } from "../actions";

export default function Stock() {
  const [items, setItems] = useState(null);
  const [sum, setSum] = useState(null);
  useEffect(() => void listStock().then(setItems), []);
  if (!items) return <p>Loading…</p>;

  function count() {
    const counted = items.shelves;
    setSum(sum ? null : counted.reduce((all, item) => all + item.count, 0));
  }

  return (
    <>
      <h1>Stock</h1>
      <ul>{items.map((item) => <li key={item.name}>{item.name}: {item.count}</li>)}</ul>
      <button onClick={count}>{sum ? "Hide" : "Show"} the sum</button>
      {sum && <p>{sum} pieces in all.</p>}
    </>
  );
}
