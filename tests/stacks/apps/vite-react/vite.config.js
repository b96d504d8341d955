import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import api from "./api.js";

export default { plugins: [react(), tailwind(), api] };
