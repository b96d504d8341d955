// How a page is built, whatever it says: which kinds of container hold which, each pair once.

const SKELETON_TAG = /^(main|form|fieldset|table|section|article|dl|textarea|canvas|video|iframe)$/;
const ENDS_IN_A_STATE = /\d|(^|[-_])(active|selected|current|open|closed|show|hidden|disabled|loading|first|last|odd|even)$/i;
const REPEATS_READ = 4; // of the children of one kind
const MAX_BONES = 400;

let lastSkeleton = { of: "", bones: [] };

// To be called after a scan, which finds the regions that all pages share.
function skeletonOf() {
  const of = `${location.href} ${document.getElementsByTagName("*").length}`;
  if (of === lastSkeleton.of || !document.body) return lastSkeleton.bones;
  const bones = new Set();
  const shared = new Set(sharedRegions);
  const descend = (parent, holder) => {
    const counts = new Map();
    for (const child of childrenOf(shadowOf(parent) ?? parent)) {
      const tag = child.localName;
      const isPart = SKELETON_TAG.test(tag) || tag.includes("-");
      if (!(isPart || child.firstElementChild) || /^(svg|pre|code|select|a|button)$/.test(tag) || shared.has(child)) continue;
      const classes = attribute(child, "class").split(/\s+/).filter((name) => name && !ENDS_IN_A_STATE.test(name));
      const kind = [tag, ...classes.sort()].join(".");
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      if (counts.get(kind) > (classes.length || tag !== "div" ? REPEATS_READ : 4 * REPEATS_READ) || bones.size >= MAX_BONES) continue;
      if (!child.checkVisibility() && getComputedStyle(child).display !== "contents") continue;
      // Prose has plain tags in any order, so only a named container counts.
      const counted = isPart || classes.length > 0;
      if (counted) bones.add(hash(`${holder}>${kind}`));
      descend(child, counted ? kind : holder);
    }
  };
  descend(document.body, "");
  lastSkeleton = { of, bones: [...bones] };
  return lastSkeleton.bones;
}
