from xml.sax.saxutils import escape


def junit(**messages):
    """A report of the suite `tpu`. A test whose message is None passed."""
    cases = (
        f'<testcase classname="tpu" name="{test}">'
        + ("" if message is None else f"<failure>{escape(message)}</failure>")
        + "</testcase>"
        for test, message in messages.items()
    )
    return f'<testsuite name="tpu">{"".join(cases)}</testsuite>'
