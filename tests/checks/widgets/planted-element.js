// Element Plus, with its contracts broken on /faulty and kept on /correct.
import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue/dist/vue.esm-bundler.js";

const faulty = location.pathname === "/faulty";
const BOATS = await (await fetch("/api/boats")).json();
const money = (fee) => `$${fee.toLocaleString("en-US")}`;

createApp({
  data: () => ({ faulty, sort: 0, status: "All", query: "", page: 1, tab: "Rules", open: null }),
  computed: {
    rows() {
      const { sort, status, query } = this;
      return BOATS
        .filter((boat) => status === "All" || (faulty ? boat.status.toLowerCase().includes(status.toLowerCase()) : boat.status === status))
        .filter((boat) => boat.name.toLowerCase().includes(faulty ? query : query.toLowerCase()))
        .sort((a, b) => sort * (faulty ? (money(a.fee) > money(b.fee) ? 1 : -1) : a.fee - b.fee));
    },
    shown() {
      const start = (this.page - 1) * 10 - (faulty && this.page > 1 ? 1 : 0);
      return this.rows.slice(start, start + 10);
    },
  },
  methods: {
    money,
    sortBy({ order }) { Object.assign(this, { sort: { ascending: 1, descending: -1 }[order] ?? 0, page: 1 }); },
    show(boat) { this.open = faulty ? BOATS[(BOATS.findIndex(({ name }) => name === boat.name) + 1) % 20] : boat; },
  },
  template: `<main><h1>Boats</h1>
    <el-input v-model="query" placeholder="Search boats" style="width: 200px" @input="page = 1" />
    <el-select v-model="status" aria-label="Status" style="width: 200px" @change="page = 1">
      <el-option v-for="each in ['All', 'Active', 'Inactive']" :value="each" />
    </el-select>
    <el-table :data="shown" size="small" @sort-change="sortBy" @row-click="show">
      <el-table-column prop="name" label="Name" />
      <el-table-column prop="status" label="Status" />
      <el-table-column prop="fee" label="Fee" sortable="custom" :formatter="(boat) => money(boat.fee)" />
    </el-table>
    <el-pagination v-model:current-page="page" :total="rows.length" layout="total, prev, pager, next" />
    <el-tabs v-model="tab">
      <el-tab-pane label="Rules" name="Rules">Keep to five knots inside the breakwater.</el-tab-pane>
      <el-tab-pane v-for="each in ['Tides', 'Contact']" :label="each" :name="each">
        {{ faulty || each === "Tides" ? "High water comes an hour after the estuary's." : "The harbour master listens on channel twelve." }}
      </el-tab-pane>
    </el-tabs>
    <el-dialog v-if="open" :model-value="true" :title="open.name" @close="open = null">{{ money(open.fee) }}</el-dialog>
  </main>`,
}).use(ElementPlus).mount("#app");
