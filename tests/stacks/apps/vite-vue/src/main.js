import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue";
import { createRouter, createWebHistory } from "vue-router";
import App from "./App.vue";

const routes = [
  { path: "/", component: () => import("./Orders.vue") },
  { path: "/parts", component: () => import("./Parts.vue") },
];
createApp(App).use(createRouter({ history: createWebHistory(), routes })).use(ElementPlus).mount("#app");
