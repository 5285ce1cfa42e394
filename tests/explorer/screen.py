"""A page of the explorer, as a person uses it."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.support import eventually

PATIENCE_MS = 30_000
_GRAPH = "document.getElementById('graph')?._cyreg?.cy"


class Screen:
    def __init__(self, browser, url):
        self.page = page = browser.new_page(viewport={"width": 1280, "height": 720})
        self.problems = problems = []
        own = ("data:", "blob:", "{}://{}/".format(*urlsplit(url)))
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
        page.goto(url)

    @property
    def address(self):
        return parse_qs(urlsplit(self.page.evaluate("location.href")).query)

    def search(self, text):
        self.type("Search", text)

    def type(self, label, text):
        box = self.page.locator(f"input[aria-label='{label}']")
        box.fill(text)
        box.press("Enter")

    def choose(self, label, option):
        if not self.page.locator(f"input[aria-label='{label}']").is_visible():
            self.click("Options")
        self.page.locator(f"input[aria-label='{label}']").click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def click(self, text, inside="body"):
        found = self.page.locator(inside).get_by_text(text, exact=True)
        found.locator("visible=true").first.click()

    def sees(self, text, inside="body"):
        found = self.page.locator(inside).get_by_text(text).locator("visible=true")
        expect(found.first).to_be_in_viewport()

    def lists(self, *messages):
        expect(self.page.locator("#grid .text")).to_have_text(list(messages))

    def download(self, text):
        with self.page.expect_download() as download:
            self.click(text)
        return download.value.path().read_bytes()

    def nodes(self, selector="node"):
        """Each node's label on one line, and where it is on the screen."""
        return self.page.evaluate(
            f"""selector => {{
              const graph = {_GRAPH}, box = graph?.container().getBoundingClientRect();
              return (graph?.$(selector) ?? []).map((each) => {{
                const {{x, y}} = each.isNode() ? each.renderedPosition() : each.renderedMidpoint();
                const name = each.data("label") ?? each.data("words");
                const joined = name.replace(/(?<=\\w[._])\\n/g, "").replaceAll("\\n", " ");
                return [joined, x + box.x, y + box.y];
              }});
            }}""",
            selector,
        )

    def labels(self, selector="node"):
        return sorted(label for label, _, _ in self.nodes(selector))

    def draws(self, count):
        eventually(lambda: len(self.nodes()) == count)
        self.page.wait_for_selector("html:not(.busy, .turning, .pending)")
        # Cytoscape drops, in silence, an edge whose end it cannot work out.
        ends = "[each.sourceEndpoint().x, each.targetEndpoint().x]"
        lost = f"() => {_GRAPH}.edges().filter((each) => !{ends}.every(Number.isFinite)).length"
        assert self.page.evaluate(lost) == 0
        return self.labels()

    def tap(self, text, selector="node"):
        self.page.mouse.click(*next(at for label, *at in self.nodes(selector) if text in label))

    def has_chosen(self, text):
        eventually(lambda: any(text in label for label in self.labels(".chosen")))
