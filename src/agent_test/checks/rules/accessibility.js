({
  async check({ rule }) {
    const { violations } = await axe.run(document, { runOnly: [rule], iframes: false, preload: false });
    return violations.length ? `${violations[0].help}: ${violations[0].nodes[0].target}` : null;
  },
})
