import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, Link, Outlet, RouterProvider } from "react-router";
import "./index.css";

function Shell() {
  const facts = ["Harbour Supplies. ", "Open on weekdays."];
  return (
    <div className="p-6">
      <nav className="mb-6 flex gap-4 underline">
        <Link to="/">Orders</Link>
        <Link to="/parts">Parts</Link>
      </nav>
      <main><Outlet /></main>
      <footer className="mt-6">
        {facts.map((fact) => <span>{fact}</span>)}
      </footer>
    </div>
  );
}

// Vite's first scan does not follow this import, so it finds each page's packages late.
const page = (name) => async () => ({ Component: (await import(`./pages/${name}.jsx`)).default });

const router = createBrowserRouter([
  {
    Component: Shell,
    HydrateFallback: () => <p>Loading…</p>,
    children: [{ index: true, lazy: page("Orders") }, { path: "parts", lazy: page("Parts") }],
  },
]);
createRoot(document.getElementById("app")).render(
  <StrictMode><RouterProvider router={router} /></StrictMode>,
);
