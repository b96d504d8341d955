<script setup>
import { ref } from "vue";

const parts = Array.from({ length: 500 }, (_, index) => ({ value: index, label: `Shackle ${index + 1}` }));
const part = ref(0);
const open = ref(false);
const note = ref("");

function choose(index) {
  if (index === 2) throw new Error("This shackle has no data sheet");
}

async function save() {
  await fetch("/api/notes", { method: "POST", body: note.value });
  open.value = false;
}
</script>

<template>
  <h1>Parts</h1>
  <el-select-v2 v-model="part" :options="parts" aria-label="Part" style="width: 200px" @change="choose" />
  <p>{{ parts[part].label }} weighs {{ 20 + part }} grams.</p>
  <el-button @click="open = true">Write a note</el-button>
  <el-dialog v-model="open" title="Note" append-to-body>
    <el-input v-model="note" aria-label="Text" />
    <template #footer><el-button type="primary" @click="save">Save</el-button></template>
  </el-dialog>
</template>
