"use client";

export default function Footer() {
  const facts = ["Harbour Supplies. ", "Open on weekdays."];
  return (
    <footer className="mt-6">
      {facts.map((fact) => <span>{fact}</span>)}
    </footer>
  );
}
