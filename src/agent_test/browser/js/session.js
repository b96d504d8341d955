// Gives a new tab the sessionStorage of the sign-in, once for each origin.
(saved) => {
  const items = saved[location.origin];
  if (!items || sessionStorage.getItem("__agentTestSession")) return;
  for (const [key, value] of Object.entries(items)) sessionStorage.setItem(key, value);
  sessionStorage.setItem("__agentTestSession", "restored");
}
