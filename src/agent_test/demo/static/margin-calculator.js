// <margin-calculator price cost>: what a discount leaves of the margin. Amounts are in cents.

import { $, factList, money } from "./lib.js";

const STEP = 5;
const MOST = 40;

class MarginCalculator extends HTMLElement {
  connectedCallback() {
    const root = this.attachShadow({ mode: "open" });
    root.innerHTML = `
      <link rel="stylesheet" href="/static/app.css">
      <div class="stack">
        <div id="result" role="status"></div>
        <div class="actions">
          <button type="button" id="less" aria-label="Smaller discount">−${STEP}%</button>
          <button type="button" id="more" aria-label="Larger discount">+${STEP}%</button>
        </div>
      </div>`;
    $("#less", root).addEventListener("click", () => this.show(this.discount - STEP));
    $("#more", root).addEventListener("click", () => this.show(this.discount + STEP));
    this.show(10);
  }

  show(discount) {
    const root = this.shadowRoot;
    const price = Math.round((this.getAttribute("price") * (100 - discount)) / 100);
    this.discount = discount;
    $("#less", root).disabled = discount === 0;
    $("#more", root).disabled = discount === MOST;
    $("#result", root).replaceChildren(
      factList([
        ["Discount", `${discount}%`],
        ["Sale price", money(price)],
        ["Margin", money(price - this.getAttribute("cost"))],
      ]),
    );
  }
}

customElements.define("margin-calculator", MarginCalculator);
