import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startSite } from "../retrieval/web-support.ts";
import { ARTICLE, startMockModel } from "../support/agent.ts";
import { createWritingModel } from "../support/writing-model.ts";
import { openControlRoom } from "./control-room.ts";

/** Longer than the page locks its answers for, and than an approved write takes. */
const SETTLE_MILLISECONDS = 1500;

async function openChat(reply: ReturnType<typeof createWritingModel>) {
  const controlRoom = await openControlRoom((await startMockModel({ reply: (request) => reply(request) })).env, {});
  const sendMessage = async (text: string) => {
    await controlRoom.fillField("Instruction or message", text);
    await controlRoom.clickButton("Send");
  };
  const waitForApproval = (name: string) =>
    expect.poll(() => controlRoom.readTexts(".question .added")).toContain(`+++ b/${name}\n`);
  async function startTask() {
    await sendMessage("/code write the files");
    await controlRoom.page.locator(".question button:not([aria-disabled=true])").click();
  }
  await controlRoom.clickButton("Start in chat instead");
  return { ...controlRoom, sendMessage, waitForApproval, startTask };
}

test("a double click, a second tap or a held Enter key approves one call", async () => {
  const { page, directory, pageErrors, startTask, waitForApproval } = await openChat(createWritingModel(5));
  await startTask();
  const waitForButton = async () => (await page.waitForSelector(".question button[aria-disabled=false]"))!;

  // The second click of a slow double click, after the next question is unlocked.
  await waitForApproval("1.txt");
  await (await waitForButton()).click();
  await waitForApproval("2.txt");
  await (await waitForButton()).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await sleep(SETTLE_MILLISECONDS);
  expect(readdirSync(directory)).toHaveLength(1);

  // A second tap counts as a first click. It is dispatched in the page, as soon as the next question is rendered.
  await page.evaluate(() => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector(".question")?.textContent?.includes("3.txt")) return;
      observer.disconnect();
      document.querySelector<HTMLElement>(".question button")?.click();
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  await (await waitForButton()).click();
  await waitForApproval("3.txt");
  await sleep(SETTLE_MILLISECONDS);
  expect(readdirSync(directory)).toHaveLength(2);

  await (await waitForButton()).focus();
  for (let repeatCount = 0; repeatCount < 40; repeatCount++) await page.keyboard.down("Enter").then(() => sleep(50));
  await waitForApproval("4.txt");
  expect([readdirSync(directory), pageErrors]).toEqual([["1.txt", "2.txt", "3.txt"], []]);
});

test("ok typed while viewing a finished task does not approve another task's write", async () => {
  let reply = createWritingModel(0);
  const { page, directory, pageErrors, sendMessage, startTask, waitForApproval } = await openChat((request) =>
    reply(request),
  );
  await startTask();
  await page.waitForSelector(".run-status.finished");
  reply = createWritingModel(1);
  await startTask();
  await waitForApproval("1.txt");

  await page.locator('a[href*="code-001"]').click();
  await page.waitForSelector(".run-status.finished");
  await sendMessage("ok");
  await page.waitForSelector(".entry.error");
  expect(readdirSync(directory)).toEqual([]);

  await page.goBack();
  await waitForApproval("1.txt");
  await sendMessage("ok");
  await expect.poll(() => readdirSync(directory)).toEqual(["1.txt"]);
  expect(pageErrors).toEqual([]);
});

test("research with the web turned off makes no request", async () => {
  const web = await startSite({});
  const { page, pageErrors, clickButton } = await openControlRoom(web.env);
  await page.locator("label:has([value=research])").click();
  await page.locator("[name=question]").fill("Why did shipping containers catch on?");
  await (await page.waitForSelector("input[type=file]"))!.uploadFile(ARTICLE);
  await page.locator("[name=web]").click();
  await clickButton("Plan the research");
  await clickButton("Start the research");
  await page.waitForSelector(".run-status.finished");
  expect([web.requests, pageErrors]).toEqual([[], []]);
});
