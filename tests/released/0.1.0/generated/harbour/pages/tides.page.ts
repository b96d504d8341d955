import type { Locator, Page } from "@playwright/test";
import { visit } from "../support/app";

// The page at /tides
export class TidesPage {
  readonly tidesHeading: Locator;

  constructor(readonly page: Page) {
    this.tidesHeading = page.getByRole("heading", { name: "Tides", exact: true });
  }

  async open(address = "/tides") {
    await visit(this.page, address);
  }
}
