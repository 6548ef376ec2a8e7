// What the random walk asks of a page: what can be done there, and what disagrees.
globalThis.walk = (() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const texts = (selector, root) => all(selector, root).map((node) => node.textContent.trim().replace(/\s+/g, " "));
  const saved = !!document.getElementById("archive");
  const address = () => (saved ? new URL(location.hash.slice(1), "http://saved") : new URL(location.href));
  const distinct = (list) => [...new Set(list)].sort();

  const targets = {
    tab: "#masthead nav a",
    menu: "select",
    button: 'main button[name], input[type="checkbox"], .many summary',
    link: 'main a[href^="/"]:not([download])',
    chart: ".area",
    box: 'input[type="search"]',
  };

  /** Marks a target of a kind, by two numbers from 0 to 1, and returns what it is and, for a menu, a value. */
  function choose(kind, which, value) {
    for (const node of all("[data-chosen]")) delete node.dataset.chosen;
    const usable = all(targets[kind]).filter((node) => node.checkVisibility() && !node.disabled);
    const node = usable[Math.floor(which * usable.length)];
    if (!node) return [];
    node.dataset.chosen = "";
    const options = all("option:enabled", node);
    return [node.name || node.textContent, options[Math.floor(value * options.length)]?.value ?? node.value ?? ""];
  }

  /** The values that each control shows. */
  function shown() {
    const values = new Map();
    for (const menu of all("select")) values.set(menu.name, [menu.value]);
    for (const box of all('input[type="checkbox"]'))
      values.set(box.name, [box.checked ? box.dataset.on : box.dataset.off]);
    for (const box of all('input[type="search"]')) values.set(box.name, [box.value]);
    for (const button of all('button[name="ranks"]')) values.set("ranks", [button.value ? "" : "all"]);
    if (all("#methods").length)
      values.set(
        "method",
        all('#methods [aria-pressed="true"]').map((chip) => chip.value),
      );
    return values;
  }

  /** The address that a reader would write down from the page alone. The keys taken on trust show in other ways. */
  function visibleAddress() {
    const url = address();
    const trusted = ["pin", "from", "to", "sort", "order", "page"];
    const query = new URLSearchParams([...url.searchParams].filter(([key]) => trusted.includes(key)));
    query.set("experiment", texts("#masthead h1")[0]);
    for (const [key, values] of shown()) for (const value of values) query.append(key, value);
    // A saved report applies these itself, to its own coarser curves.
    for (const key of saved ? ["pin", "from", "to", "theory"] : []) query.delete(key);
    return `${url.pathname}?${query}`;
  }

  function content(root) {
    const data = (kind) => all(`.chart[data-kind="${kind}"] script`, root).map((script) => script.textContent);
    return {
      tables: texts("#headline, table tr, #runs h2", root),
      legend: texts(`.legend > li:not(.aside${saved ? ", .pinned" : ""})`, root),
      axes: all(".chart", root).map((chart) => chart.dataset.label),
      heatmaps: data("heatmap"),
      lines: saved && root.querySelector("#curves") ? [] : data("lines"),
    };
  }

  async function download(kind) {
    const link = document.querySelector(`a[download][href^="/download/${kind}.csv"]`);
    if (!link) return undefined;
    const response = await fetch(link.href);
    const lines = (await response.text()).trim().split("\n");
    if (!response.ok) throw new Error(`${link.href}: ${lines[0]}`);
    const cells = (line) =>
      [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map((match) => match[1] ?? match[2]);
    const [header, ...rows] = lines.map(cells);
    return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i]])));
  }

  const firstWords = (selector) => texts(selector).map((text) => text.split(" ")[0]);
  /** For each download: what its rows hold, and what the page shows of that. */
  const downloads = {
    answer: (rows) => [
      rows.map((row) => row.method).slice(0, all(".ranking tbody tr").length),
      texts(".ranking tbody .method"),
    ],
    summary: (rows) => [rows.map((row) => row.method), texts(".overall tbody th")],
    heatmap: (rows) => [[...new Set(rows.map((row) => row.method))], texts(".panel figcaption b")],
    difference: (rows) => [[...new Set(rows.map((row) => row.method))], texts(".panel figcaption b")],
    convergence(rows) {
      const [held, named] = [
        distinct(rows.filter((row) => row.line !== "theory").map((row) => row.curve)),
        distinct(texts("#curves .legend > li:not(.aside) > a")),
      ];
      // A curve may lie outside the zoom.
      return [held, address().searchParams.has("to") ? named.filter((name) => held.includes(name)) : named];
    },
    sensitivity: (rows) => [
      distinct(rows.map((row) => row.method)),
      distinct(firstWords("#sensitivity .legend > li:not(.aside)")),
    ],
    accuracy: (rows) => [
      distinct(rows.map((row) => row.method)),
      distinct(firstWords("#accuracy .legend > li:not(.aside)")),
    ],
    runs: (rows) => [[rows.length], [Number(texts("#runs h2")[0].replace(/\D/g, ""))]],
  };

  /** Takes the server's page for the visible address. */
  async function disagreements(html, withFigures) {
    const found = texts("#failure, #lost:not([hidden])");
    const compare = (what, got, want) => {
      const [a, b] = [JSON.stringify(got), JSON.stringify(want)];
      const from = Math.max([...a].findIndex((letter, i) => letter !== b[i]) - 80, 0);
      if (a !== b) found.push(`${what}: ${a.slice(from, from + 300)} against ${b.slice(from, from + 300)}`);
    };
    const { pathname, searchParams: query } = address();
    const keepsOthersChoices = pathname === "/difference" || pathname.startsWith("/runs/");
    for (const [key, values] of shown()) {
      const isMenu = all("select").some((menu) => menu.name === key);
      const offered =
        !isMenu || all("option").some((option) => option.parentElement.name === key && option.value === query.get(key));
      if (query.has(key) ? offered || !keepsOthersChoices : !isMenu)
        compare(`the control ${key}`, values.filter(Boolean).sort(), query.getAll(key).sort());
    }
    const [own, served] = [content(document), content(new DOMParser().parseFromString(html, "text/html"))];
    for (const part of Object.keys(own))
      compare(`the ${part} and those that the controls ask for`, own[part], served[part]);
    for (const chart of all(".chart")) {
      const names = (option) => option.series.map((series) => series.name).filter(Boolean);
      const drawn = names(echarts.getInstanceByDom(chart.querySelector(".canvas")).getOption());
      const stated = names(JSON.parse(chart.querySelector("script").textContent).option);
      compare(
        "the series that are not drawn",
        stated.filter((name) => !drawn.includes(name)),
        [],
      );
    }
    if (saved && all("#convergence").length)
      compare(
        "the pins",
        all(".legend .unpin")
          .map((pin) => pin.value)
          .sort(),
        query.getAll("pin").sort(),
      );
    for (const [kind, both] of Object.entries(downloads)) {
      const rows = await download(kind);
      if (rows) compare(`the download ${kind}.csv`, ...both(rows));
    }
    for (const link of withFigures ? all('a[download][href*=".svg"]') : []) {
      const response = await fetch(link.href);
      if (!response.ok && !document.querySelector("#sensitivity .warning"))
        found.push(`${link.href}: ${await response.text()}`);
    }
    return found;
  }

  return { choose, visibleAddress, disagreements };
})();
true;
