import vue from "@vitejs/plugin-vue";
import devTools from "vite-plugin-vue-devtools";
import api from "./api.js";

export default { plugins: [vue(), devTools(), api] };
