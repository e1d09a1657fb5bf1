"""The explorer's main flows in Firefox, by Selenium, since Playwright needs its own build of it.

pytest does not collect this file by itself: run `make test-firefox`.
"""

import shutil

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.support.wait import WebDriverWait

TIMEOUT_SECONDS = 60


@pytest.fixture(scope="module")
def driver():
    executable = shutil.which("geckodriver") or pytest.fail("no geckodriver on the PATH")
    options = FirefoxOptions()
    options.add_argument("--headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    with Firefox(options, FirefoxService(executable)) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def wait_until(driver, condition):
    wait = WebDriverWait(driver, TIMEOUT_SECONDS, 0.1, [StaleElementReferenceException])
    return wait.until(lambda _: condition())


def wait_for_element(driver, selector, text=""):
    """Return the first element that matches `selector`, once it contains `text`."""

    def find_element():
        element = driver.find_element("css selector", selector)
        return text in element.text and element

    return wait_until(driver, find_element)


def wait_for_map(driver, key):
    return wait_for_element(driver, f'#map:not(.stale) .point.pinned[data-key="{key}"] path')


def test_search_translate_compare_and_link(driver, server_url):
    driver.get(f"{server_url}?space=many")
    wait_for_element(driver, "#example", "An example")
    wait_for_element(driver, "#search").send_keys("собка", Keys.ENTER)
    wait_for_element(driver, "#entry a", "ru:собака").click()
    wait_for_map(driver, "ru:собака")
    wait_for_element(driver, "#search").send_keys("Hun")
    wait_for_element(driver, "#search-options[aria-busy=false] li", "Hund").click()
    wait_for_element(driver, "#translations dl", "dog")
    wait_for_element(driver, "#compare").send_keys("dog", Keys.ENTER)
    wait_for_element(driver, "#comparison summary", "A source joins them").click()
    wait_for_element(driver, "#comparison", "–translation→")
    wait_for_element(driver, "[data-opens=self-checks]").click()
    wait_for_element(driver, "#self-checks", "Fairly aligned")
    wait_for_element(driver, "#self-checks .close").click()
    wait_for_element(driver, "[data-opens=linker]").click()
    wait_for_element(driver, "#text").send_keys("das alte Georgien")
    wait_for_element(driver, ".mention", "Georgien").click()
    wait_for_map(driver, "enwiki:Georgia (country)")
    driver.back()
    wait_for_map(driver, "de:Hund")


def test_map_by_mouse_and_keyboard(driver, server_url):
    driver.get(f"{server_url}?space=many&key=de:Hund")
    wait_for_map(driver, "de:Hund")
    label = wait_for_element(driver, '.label[data-key="fr:chien"] text')
    ActionChains(driver).double_click(label).perform()
    marker = wait_for_map(driver, "fr:chien")
    ActionChains(driver).drag_and_drop_by_offset(marker, 0, 20).perform()
    wait_for_element(driver, "#zoom-in").click()
    wait_until(driver, lambda: "key=fr:chien#zoom=1.4" in driver.current_url)
    assert "dy=" in driver.current_url
    wait_for_element(driver, "#legend a[data-value=fi]").send_keys(Keys.ENTER)
    wait_until(driver, lambda: len(driver.find_elements("css selector", "#legend a")) == 2)
    assert driver.switch_to.active_element.text == "Finnish"
    for value in ("3", "tsne"):
        wait_for_element(driver, f'input[value="{value}"]').click()
    wait_for_element(driver, "#map[data-method=tsne]")
    ActionChains(driver).drag_and_drop_by_offset(wait_for_element(driver, "#map"), 50, 0).perform()
    wait_until(driver, lambda: "yaw=" in driver.current_url)
