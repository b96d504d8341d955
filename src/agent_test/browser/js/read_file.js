// Fetches a text that may have no end. Gives what came, and whether more was to come.
async ({ url, most, ms }) => {
  const signal = AbortSignal.timeout(ms);
  const decoder = new TextDecoder();
  let [text, bytes] = ["", 0];
  try {
    const reply = await fetch(url, { signal });
    for await (const part of reply.ok ? reply.body : []) {
      text += decoder.decode(part, { stream: true });
      if ((bytes += part.length) > most) break;
    }
  } catch {}
  return [text, bytes > most || signal.aborted];
}
