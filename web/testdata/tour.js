// Goes through a report's tabs, and then tells the test what it saw by going to /seen.
const seen = [];
addEventListener("error", (event) => seen.push(`error: ${event.message}`));
addEventListener("unhandledrejection", (event) => seen.push(`error: ${event.reason}`));
addEventListener("securitypolicyviolation", (event) => seen.push(`error: ${event.violatedDirective}`));
const all = (selector) => [...document.querySelectorAll(selector)];

async function settle() {
  const isBusy = () =>
    !document.querySelector("main") || document.body.ariaBusy || document.querySelector(".plot:not([data-drawn])");
  do await new Promise((resume) => setTimeout(resume, 20));
  while (isBusy() && !seen.some((line) => line.startsWith("error")));
}

function isDrawn(host) {
  const canvas = echarts.getInstanceByDom(host).renderToCanvas();
  return (
    new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size >
    20
  );
}

try {
  await settle();
  for (let i = 0; i < all("#masthead nav a").length; i++) {
    all("#masthead nav a")[i].click();
    await settle();
    seen.push(`${all("#masthead nav [aria-current]")[0].textContent} ${all(".canvas").filter(isDrawn).length}`);
  }
} catch (error) {
  seen.push(`error: ${error}`);
}
location.href = `/seen?${new URLSearchParams({ what: seen.join(", ") })}`;
