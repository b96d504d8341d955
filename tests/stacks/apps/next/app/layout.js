import Link from "next/link";
import Footer from "./footer";
import "./globals.css";

export const metadata = { title: "Harbour" };

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body className="p-6">
        <nav className="mb-6 flex gap-4">
          <Link href="/">Orders</Link>
          <Link href="/reports">Reports</Link>
          <Link href="/stock">Stock</Link>
        </nav>
        <main>{children}</main>
        <Footer />
      </body>
    </html>
  );
}
