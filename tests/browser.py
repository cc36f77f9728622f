"""Headless Chromium, with the few helpers that the tests share."""

import os

from selenium import webdriver
from selenium.common import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


class Browser(webdriver.Chrome):
    def __init__(self, binary, driver):
        options = webdriver.ChromeOptions()
        options.binary_location = binary
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root
        for flag in [
            "--headless",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            *QUIET.split(),
            *["--no-sandbox"] * as_root,
        ]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(options, webdriver.ChromeService(driver))

    def open(self, url, width=1000):
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.get("about:blank")
        self.errors()
        self.get(url)

    def find(self, selector):
        return self.find_element("css selector", selector)

    def until(self, condition):
        redrawn = (NoSuchElementException, StaleElementReferenceException)
        return WebDriverWait(self, 60, 0.05, redrawn).until(lambda _: condition())

    def shown(self, selector, text=""):
        """Waits until the element is visible and holds that text."""
        self.until(lambda: self.find(selector).is_displayed() and text in self.find(selector).text)
        return self.find(selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.execute_script(script, selector)

    def choose(self, name, label):
        Select(self.shown(f"[name={name}]")).select_by_visible_text(label)

    def errors(self):
        return [entry["message"] for entry in self.get_log("browser") if entry["level"] in ("SEVERE", "WARNING")]

    def scrolls_sideways(self):
        return self.execute_script("return document.documentElement.scrollWidth > innerWidth")
