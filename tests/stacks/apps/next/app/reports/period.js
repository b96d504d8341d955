"use client";

import { useRouter } from "next/navigation";

export default function Period({ yearly }) {
  const router = useRouter();
  const other = yearly ? "month" : "year";
  return <button onClick={() => router.push(`/reports?period=${other}`)}>Show the {other}</button>;
}
