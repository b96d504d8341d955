import { HomePage } from "../pages/home.page";
import { expectNoErrors, phrase } from "../support/app";
import { expect, test } from "../support/fixtures";

// Traces to exploration: /
test("Home: the page opens", { tag: ["@smoke", "@p0"] }, async ({ page }) => {
  const homePage = new HomePage(page);

  await homePage.open();
  await expect(page).toHaveTitle(phrase("Harbour"));
  await expect(homePage.harbourHeading).toBeVisible();
  await expectNoErrors(page);
});
