"""in-chromium.py PAGE SCRATCH: lays a page out, and prints what it then holds."""

import html
import json
import pathlib
import subprocess
import sys

page, scratch = (pathlib.Path(word).resolve() for word in sys.argv[1:3])
scratch.mkdir(parents=True, exist_ok=True)
(scratch / "frames.html").write_text(
    f"""<!DOCTYPE html>
<iframe width="360" style="color-scheme: light" src="{page.as_uri()}"></iframe>
<iframe width="1280" style="color-scheme: dark" src="{page.as_uri()}"></iframe>
<pre></pre>"""
    """<script>
onload = () => {
  const [narrow, wide] = [frames[0].document, frames[1].document];
  const all = (selector, root = wide) => [...root.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const within = (a, b) => a.left >= b.left - 0.5 && a.right <= b.right + 0.5;
  const bars = svg => all('.fault .read, .fault .write', svg).map(box);
  const pictures = all('.memory');
  document.querySelector('pre').textContent = JSON.stringify({
    bugs: all('article').length,
    charts: all('.charts svg').length,
    pictures: pictures.length,
    outside: pictures.filter(svg => bars(svg).length == 1 &&
      all('.range', svg).every(range => !within(bars(svg)[0], box(range)))).length,
    overlapping: pictures.map(bars).filter(([a, b]) =>
      b && a.left < b.right && b.left < a.right).length,
    clipped: pictures.flatMap(svg =>
      all('text, rect', svg).filter(part => !within(box(part), box(svg)))).length,
    overflows: [narrow, wide].filter(({documentElement: root}) =>
      root.scrollWidth > root.clientWidth).length,
    themes: new Set([narrow, wide].map(d => getComputedStyle(d.body).color)).size,
    dead_links: all('a[href^="#"]').filter(a => !wide.getElementById(a.hash.slice(1))).length,
    active: all('script, img, link, iframe, [onload], [onerror], [href^=javascript]').length,
    text: wide.body.textContent,
  });
};
</script>"""
)
dom = subprocess.run(
    [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--log-level=3",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        f"--user-data-dir={scratch}/profile",
        "--dump-dom",
        (scratch / "frames.html").as_uri(),
    ],
    stdout=subprocess.PIPE,
    encoding="utf-8",
    check=True,
    timeout=120,
).stdout
facts = json.loads(html.unescape(dom.split("<pre>")[1].split("</pre>")[0]))
text = facts.pop("text")
print(*(f"{key}={value}" for key, value in facts.items()))
print(text.encode("ascii", "replace").decode())
