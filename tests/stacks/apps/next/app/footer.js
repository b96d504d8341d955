"use client";

import { faulty } from "../lib/data";

export default function Footer() {
  const facts = ["Harbour Supplies. ", "Open on weekdays."];
  return (
    <footer className="mt-6">
      {facts.map((fact) => (faulty ? <span>{fact}</span> : <span key={fact}>{fact}</span>))}
    </footer>
  );
}
