import type { Locator, Page } from "@playwright/test";
import { visit } from "../support/app";

// The page at /
export class HomePage {
  readonly aboutButton: Locator;
  readonly closeButton: Locator;
  readonly dialog: Locator;
  readonly harbourHeading: Locator;
  readonly tidesLink: Locator;

  constructor(readonly page: Page) {
    this.aboutButton = page.getByRole("button", { name: "About", exact: true });
    this.closeButton = page.getByRole("dialog").getByRole("button", { name: "Close", exact: true });
    this.dialog = page.getByRole("dialog");
    this.harbourHeading = page.getByRole("heading", { name: "Harbour", exact: true });
    this.tidesLink = page.getByRole("link", { name: "Tides", exact: true });
  }

  async open(address = "/") {
    await visit(this.page, address);
  }
}
