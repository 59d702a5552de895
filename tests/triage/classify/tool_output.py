"""Failures as test tools print them. Each has places for a function, a message, and things that vary."""

JUPITER = """\tat org.junit.jupiter.api.AssertionFailureBuilder.build(AssertionFailureBuilder.java:151)
\tat app//org.junit.jupiter.api.Assertions.assertTrue(Assertions.java:180)
"""
JAVA_CALLER = """\tat com.shop.CartTest.lambda$FUNCTION$NUMBER(CartTest.java:NUMBER)
\tat java.base/jdk.internal.reflect.NativeMethodAccessorImpl.invoke0(Native Method)
"""
AWAITILITY = """\tat org.awaitility.core.ConditionAwaiter.await(ConditionAwaiter.java:167)
\tat org.awaitility.core.ConditionFactory.until(ConditionFactory.java:985)
"""
TESTIFY = """=== RUN   TestFUNCTION
    shop_test.go:NUMBER:
        \tError Trace:\t/home/ci/wNUMBER/shop_test.go:NUMBER
        \tError:      \t{}
        \tTest:       \tTestFUNCTION
        \tMessages:   \tMESSAGE
--- FAIL: TestFUNCTION (0.NUMBERs)
"""
NODE = "    at process.processImmediate (node:internal/timers:483:21)\n"

# FUNCTION and MESSAGE tell failures apart. NUMBER, TIME and ID must not.
OUTPUTS = {
    "junit 5, no message": "org.opentest4j.AssertionFailedError: expected: <true> but was: <false>\n"
    + JUPITER
    + JAVA_CALLER,
    "junit 5": "org.opentest4j.AssertionFailedError: MESSAGE ==> expected: <1> but was: <NUMBER>\n"
    + JUPITER
    + JAVA_CALLER,
    "junit 4": "java.lang.AssertionError: MESSAGE expected:<[a]> but was:<[ID. And more]>\n"
    "\tat org.junit.Assert.fail(Assert.java:89)\n" + JAVA_CALLER,
    "junit 4, bare": "java.lang.AssertionError\n\tat org.junit.Assert.fail(Assert.java:87)\n" + JAVA_CALLER,
    "assertj": "org.opentest4j.AssertionFailedError: [MESSAGE] \nExpecting:\n <NUMBER>\nto be equal"
    " to:\n <2>\n"
    "but was not.\n" + JAVA_CALLER,
    "assertj, equality": "org.opentest4j.AssertionFailedError: [MESSAGE] \nexpected: 2\n but was: NUMBER\n"
    + JAVA_CALLER,
    "kafka": "org.opentest4j.AssertionFailedError: Condition not met within timeout NUMBER. MESSAGE on ID"
    " ==> expected: <true> but was: <false>\n"
    + JUPITER
    + "\tat org.apache.kafka.test.TestUtils.lambda$waitForCondition$3(TestUtils.java:396)\n"
    "\tat org.apache.kafka.test.TestUtils.retryOnExceptionWithTimeout(TestUtils.java:444)\n" + JAVA_CALLER,
    "awaitility": "org.awaitility.core.ConditionTimeoutException: Condition with Lambda expression in "
    "com.shop.CartTest was not fulfilled within TIME.\n" + AWAITILITY + JAVA_CALLER,
    "awaitility, alias": "org.awaitility.core.ConditionTimeoutException: Condition with alias"
    " 'MESSAGE' didn't "
    "complete within TIME because condition with lambda expression in com.shop.CartTest was not fulfilled.\n"
    + AWAITILITY
    + JAVA_CALLER,
    "awaitility, assertion": "org.awaitility.core.ConditionTimeoutException: Assertion condition"
    " defined as a "
    "Lambda expression in com.shop.CartTest MESSAGE ==> expected: <1> but was: <NUMBER> within TIME.\n"
    + AWAITILITY
    + JAVA_CALLER,
    "scalatest": "org.scalatest.exceptions.TestFailedDueToTimeoutException: The code passed to"
    " eventually never "
    "returned normally. Attempted NUMBER times over TIME. Last failure message: NUMBER did not"
    " equal 2 MESSAGE.\n"
    "\tat org.scalatest.enablers.Retrying$$anon$4.tryTryAgain$2(Retrying.scala:219)\n"
    "\tat org.apache.spark.YarnSuite.eventually(YarnSuite.scala:44)\n"
    "\tat org.apache.spark.YarnSuite.$anonfun$FUNCTION$NUMBER(YarnSuite.scala:NUMBER)\n",
    "java exception": "java.util.concurrent.ExecutionException: java.lang.IllegalStateException:"
    " MESSAGE on ID\n"
    "\tat com.shop.OtherTest.callerNUMBER(OtherTest.java:3)\n"
    "Caused by: java.lang.IllegalStateException: MESSAGE on ID\n"
    "\tat com.google.common.base.Preconditions.checkState(Preconditions.java:5)\n" + JAVA_CALLER,
    "null pointer": "java.lang.NullPointerException\n\tat java.base/java.util.Objects.hash(Objects.java:2)\n"
    + JAVA_CALLER,
    "testify": TESTIFY.format("Not equal: \n        \t   \texpected: 1\n        \t   \tactual  : NUMBER"),
    "testify, wait": TESTIFY.format("Condition never satisfied"),
    "gomega": "=== RUN   TestCart\n    FUNCTION_test.go:NUMBER: \n        MESSAGE\n        Expected\n"
    "            <string>: ID\n        to equal\n            <string>: b\n",
    "gomega, wait": "=== RUN   TestFUNCTION\n    shop_test.go:NUMBER: \n        Timed out after"
    " NUMBER.021s.\n"
    "        Expected\n            <int>: NUMBER\n        to equal\n            <int>: 2\n",
    "ginkgo": "[FAILED] Timed out after NUMBER.001s.\nMESSAGE\nExpected\n    <bool>: false\nto be true\n"
    "In [It] at: /src/e2e/FUNCTION_test.go:NUMBER @ 01/02/26 03:04:05.NUMBER\n",
    "go panic": "panic: MESSAGE [recovered]\n\ngoroutine NUMBER [running]:\n"
    "testing.tRunner.func1.2({0x5d5340, 0x66f6e0})\n\t/usr/lib/go-1.19/src/testing/testing.go:1396 +0x24e\n"
    "net/http.(*Client).Do(0x0)\n\t/usr/local/go/src/net/http/client.go:5 +0x2\n"
    "example.com/shop.FUNCTION.funcNUMBER(...)\n\t/src/shop/cart.go:NUMBER\n",
    "pytest": "AssertionError: MESSAGE on ID\nassert NUMBER == 3\ndef FUNCTION():\n"
    '>       assert size() == 3, f"MESSAGE on {node}"\nE       AssertionError: MESSAGE on ID\n'
    "E       assert NUMBER == 3\n\ntest_shop.py:NUMBER: AssertionError",
    "pytest, no message": "def FUNCTION():\n>       assert cart() == {}\nE       assert {'ID':"
    " NUMBER} == {}\n\n"
    "test_shop.py:NUMBER: AssertionError",
    "pytest, exception": "    def test_NUMBER(self):\n>       FUNCTION({})\n\ntest_shop.py:11: \n_"
    " _ _ _ _ _ _\n\n"
    "cart = {}\n\n    def FUNCTION(cart):\n>       return cart['items']\nE       KeyError: 'items'\n\n"
    "shop.py:NUMBER: KeyError",
    "unittest": 'Traceback (most recent call last):\n  File "/ci/ID/test_shop.py", line NUMBER, in FUNCTION\n'
    '    self.assertEqual(size, 2, why)\n  File "/usr/lib/python3.11/unittest/case.py", line 8, in fail\n'
    "    raise self.failureException(msg)\nAssertionError: NUMBER != 2 : MESSAGE",
    "tenacity": "tenacity.RetryError: RetryError[<Future at 0x7fNUMBER state=finished raised"
    " AssertionError>]\n"
    "test_shop.py:NUMBER: in FUNCTION\n    assert leader, why\nE   AssertionError: MESSAGE\n\n"
    "The above exception was the direct cause of the following exception:\ntest_shop.py:17: in test_NUMBER\n"
    "v/lib/python3.11/site-packages/tenacity/__init__.py:483: in exc_check\n    raise retry_exc\n"
    "E   tenacity.RetryError: RetryError[<Future at 0x7fNUMBER state=finished raised AssertionError>]",
    "asyncio": "test_shop.py:NUMBER: in FUNCTION\n    await wait_for(ready(), 5)\n"
    "/usr/lib/python3.11/asyncio/tasks.py:502: in wait_for\n    raise exceptions.TimeoutError()\nE "
    "  TimeoutError",
    "jest": "Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 2\nReceived: NUMBER\n"
    "    at Object.FUNCTION (/ci/ID/cart.test.js:NUMBER:33)\n"
    "    at Promise.then.completed (/ci/node_modules/jest-circus/build/utils.js:298:28)\n",
    "jest, console": "  ● FUNCTION\n\n    expect(received).toBe(expected) // Object.is equality\n\n"
    "    Expected: true\n    Received: false\n\n    > NUMBER | expect(open).toBe(true)\n\n"
    "      at Object.toBe (cart.test.js:NUMBER:33)\n",
    "mocha": "AssertionError: MESSAGE: expected NUMBER to equal 2\n"
    "    at Context.<anonymous> (test/FUNCTION.js:NUMBER:121)\n" + NODE,
    "javascript exception": "TypeError: Cannot read properties of undefined (reading 'length')\n"
    "    at FUNCTION (cart.js:NUMBER:58)\n    at Context.<anonymous> (test/ID.js:2:1)\n" + NODE,
    "node:test": "[Error [ERR_TEST_FAILURE]: MESSAGE] {\n  code: 'ERR_TEST_FAILURE',\n"
    "  failureType: 'testCodeFailure',\n  cause: AssertionError [ERR_ASSERTION]: MESSAGE\n"
    "      at TestContext.<anonymous> (file:///ci/ID/FUNCTION.mjs:NUMBER:71)\n" + NODE,
    "playwright": "  cart.spec.js:NUMBER:1 › FUNCTION ─────\n\n    Error:"
    " expect(locator).toBeVisible() failed\n\n"
    "    Locator: getByRole('button', { name: 'MESSAGE' })\n    Expected: visible\n    Timeout: NUMBERms\n"
    "    Error: element(s) not found\n\n    Call log:\n      - waiting for getByRole('button')\n\n"
    "        at /ci/cart.spec.js:NUMBER:81\n",
    "playwright, action": "  cart.spec.js:5:1 › FUNCTION ─────\n\n"
    "    TimeoutError: locator.click: Timeout NUMBERms exceeded.\n    Call log:\n"
    "      - waiting for getByText('MESSAGE')\n\n        at /ci/cart.spec.js:NUMBER:58\n",
}
