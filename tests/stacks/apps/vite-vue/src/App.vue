<script setup>
import Opening from "./Opening.vue";

const days = "5";
</script>

<template>
  <nav>
    <el-menu mode="horizontal" router :default-active="$route.path">
      <el-menu-item index="/">Orders</el-menu-item>
      <el-menu-item index="/parts">Parts</el-menu-item>
    </el-menu>
  </nav>
  <el-main><router-view /></el-main>
  <Opening :days="days" />
</template>
