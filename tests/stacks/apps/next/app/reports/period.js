"use client";

import { useRouter } from "next/navigation";

export default function Period({ other }) {
  const router = useRouter();
  return <button onClick={() => router.push(`/reports?period=${other}`)}>Show the {other}</button>;
}
