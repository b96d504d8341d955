<script setup>
defineProps({ days: Number });
</script>

<template>
  <footer>Open on {{ days }} days a week.</footer>
</template>
