<script setup>
import { ElMessage, ElMessageBox } from "element-plus";
import { computed, onMounted, ref } from "vue";

const orders = ref([]);
const status = ref("All");
const shown = computed(() => orders.value.filter((order) => [order.status, "All"].includes(status.value)));
onMounted(async () => (orders.value = await (await fetch("/api/orders")).json()));

async function addUp(what) {
  const reply = await fetch(`/api/${what}`);
  ElMessage(reply.ok ? `${(await reply.json()).total} euros in all.` : "Please try again later.");
}

async function remove(order) {
  if (!(await ElMessageBox.confirm("It cannot be brought back.", "Delete this order?").catch(() => false))) return;
  await fetch(`/api/orders/${order.id}`, { method: "DELETE" });
  orders.value = orders.value.filter((each) => each !== order);
}
</script>

<template>
  <h1>Orders</h1>
  <el-space>
    <el-select v-model="status" aria-label="Status" style="width: 160px">
      <el-option v-for="each in ['All', 'Open', 'Paid']" :key="each" :value="each" />
    </el-select>
    <el-button @click="addUp('totals')">Show the sum</el-button>
    <el-button @click="addUp('taxes')">Show the tax</el-button>
  </el-space>
  <el-table :data="shown">
    <el-table-column prop="customer" label="Customer" />
    <el-table-column prop="status" label="Status" />
    <el-table-column prop="total" label="Total" sortable />
    <el-table-column label="Actions">
      <template #default="{ row }"><el-button @click="remove(row)">Delete</el-button></template>
    </el-table-column>
  </el-table>
</template>
