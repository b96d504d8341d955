"use client";

export default function Trouble() {
  return <p>Please come back to this page later.</p>;
}
