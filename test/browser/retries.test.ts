import { expect, test } from "vitest";
import { openControlRoom } from "./control-room.ts";

test("a message whose response is lost is sent again with its key, and runs once", async () => {
  const { page, clickButton, fillField, pageErrors } = await openControlRoom();
  await clickButton("Start in chat instead");
  await page.evaluate(() => {
    const fetch = window.fetch.bind(window);
    const bodies: string[] = [];
    Object.assign(window, { bodies });
    window.fetch = async (url, init) => {
      const response = await fetch(url, init);
      const isMessage = typeof url === "string" && url.endsWith("/messages");
      if (isMessage && bodies.push(await response.clone().text()) === 1) throw new TypeError("connection reset");
      return response;
    };
  });
  await fillField("Instruction or message", "/help");
  await clickButton("Send");
  const readBodies = () => page.evaluate((): string[] => Reflect.get(window, "bodies"));
  await expect.poll(readBodies).toHaveLength(2);
  const [first, retry] = await readBodies();
  expect([retry, pageErrors]).toEqual([first, []]);
  expect(JSON.parse(first!)).toHaveProperty("submission");
});
