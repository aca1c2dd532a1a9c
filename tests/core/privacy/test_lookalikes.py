"""Code, arithmetic and placeholders are no findings, and real values among them still are."""

import re
import sysconfig
from pathlib import Path

import polars as pl
import pytest

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.privacy.prefilter import with_findings
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.privacy.text import find

SCANNER = Scanner(PrivacyConfig(), "key")
CODE = r"""
+@app.get('/health')
-@typing.final
logits = h@w.to(device)
y = x@self.proj.data
out = hidden@weights.transpose(0, 1)
z = a@w.data
npm i @gull/charts@3.1.0-rc.dev
systemctl restart worker@queue2.service
ssh -p 2222 deploy@build.gullwing-maps.com
scp a.txt deploy@gullwing-maps.com:/srv
https://deploy@git.gullwing-maps.com/a.git
'%s@gullwing-maps.com' % name
password = forms.CharField(min_length=12)
password = hashlib.sha512(raw).hexdigest()
user, password = Vault2.find_login(self, realm,
let password = form.fields.userEntry;
password = args.password2
password = typedValue
connect(password=typedValue)
if password==storedHash:
password: SecretStr
api_key = settings.GULL_API_KEY_V2
secret = base64.urlsafe_b64encode(raw)
if pem.startswith("-----BEGIN RSA PRIVATE KEY-----"):
MAX_BYTES = 17179869184
self.assertEqual(13577625599, total)
Decimal('+35236451.7')
format(n, "+b") == "+10011010011"
+2026-08-16 10:00 started
logged 2026-03-01 09:30:00 +0800 7654321
"""
ARITHMETIC = """
4^17 = 17179869184
17179869184 = 4**17
130000*130001=16900130000
What is 13579246801 * 3?
What is 13579246801 + 25?
13579246801 − 25 = 13579246776
13579246801 mod 7
fib(51) - 1 = 13579246801
<<9000-300-250-1000-3000=4450>>4450
<<900-300-1000=-400>>
<<2*7000000001=14500000002>>14500000002
The answer is 17179869184.
{"answer": 17179869184}
\\boxed{17179869184}
2 \\times 13579246801
900–300–1000 = –400
17179869184 bytes
cell: 0.987654321
"""
PLACEHOLDERS = """
ana@example.com, ana@EXAMPLE.ORG, ana@mail.example.net.
Write to ana@example.com.It is free
ana@shop.example ana@shop.test ana@shop.invalid ana@shop.localhost
email: ana@shop.test
you@yourdomain.com name@company.com foo@bar.com
77+ana@users.noreply.github.com no-reply@gullwing-maps.com
mysql://root:${DB_PASS}@db/app mysql://root:$DB_PASS@db mysql://root:{pw}@db
amqp://user:<password>@mq redis://:****@cache mongodb://u:%s@db
https://name:password@api.gullwing-maps.com/v2
password: YOUR_PASSWORD_1
password = "changeme1"
api_key=sk-xxxxxxxxxxxxxxxxxxxxxxxxT3
sk-your-openai-api-key-goes-here-123
phone: 123-456-7890
"""
# Each finding stands between « and ».
REAL = """
有事打«13812345678»找我
me—«415‑555‑0132»
me–«13812345678»
1. **«13812345678»**
2 - «13812345678»
«13812345678» - 9am to 5pm
«13812345678» / «13912345678»
«13812345678» + «13912345678»
2*3=6, «13812345678»
owner1=«13812345678»
张三(«13812345678»)
client.send_sms(«13812345678»)
if phone == «13812345678»:
«+1.4155550132»
«(415) 555 0132»
password: «Tr0ub4dor&3»
password = «Tr0ub4dor&3»
password: «MyPassword123!»
password: «correctHorseBattery»
password: «john.Smith1990»
password: «$uperS3cret»
password: «Tr0ub(4dor»
password = "«models.Char2(x)»"
password: “«Tr0ub4dor»”
redis://:«S3cr3t»@cache
postgres://ana:«p%40ss%2Fw0rd»@db/app
https://ana:«S3cr3t»@example.com
smtp://«ana@gullwing-maps.com»:x@mail
«ana@gullwing-maps.com»(Ana)
«ana@gullwing-maps.com».Then
«ana@gullwing-maps.com».json
«ana@gullwing.consulting» «ana@gullwing.corp» «ana@gmail.con»
e-mail: «ana@gullwing-maps.cmo»
«ana@notexample.com» «ana@example.com.au» «me@anapark.dev»
«+ana@gullwing-maps.com»
"""


@pytest.mark.parametrize("text", re.findall(".+", CODE + ARITHMETIC + PLACEHOLDERS))
def test_a_lookalike_is_no_finding(text):
    assert find(text) == []


@pytest.mark.parametrize("marked", REAL.strip().splitlines())
def test_a_real_value_is_found_in_the_same_surroundings(marked):
    text = re.sub("[«»]", "", marked)
    assert [text[start:end] for start, end, _ in find(text)] == re.findall("«(.*?)»", marked)


def test_an_added_line_of_a_diff_is_a_phone_number_only_if_it_is_a_valid_one():
    diff = "@@ -1 +1,2 @@\n+11234567891\n+14155550132\n"
    assert [diff[start:end] for start, end, _ in find(diff)] == ["+14155550132"]


def test_an_answer_may_be_a_long_number_but_its_prose_is_scanned():
    masked = SCANNER.masked({"answer": [17179869184, "17179869184", "请打13812345678"]})
    assert masked == {"answer": [17179869184, "17179869184", "请打[phone]"]}


def test_the_standard_library_has_no_findings_but_addresses():
    library, cases = Path(sysconfig.get_path("stdlib")), []
    packages = ("asyncio", "email", "http", "logging", "multiprocessing", "urllib")
    for folder in (library, *(library / name for name in packages)):
        for path in folder.glob("*.py"):
            lines = path.read_text(encoding="utf-8").splitlines()
            cases += ("\n".join(lines[first : first + 40]) for first in range(0, len(lines), 40))
    found = {
        (kind, case[start:end])
        for case in with_findings(SCANNER, pl.Series(cases), "input_text")
        for start, end, kind in find(case)
    }
    assert ("email", "guido@python.org") in found
    address = re.compile(r"\w[\w.+-]*@[\w.-]+\.(?:com|org|net|edu|gov|[a-z]{2})")
    assert [value for kind, value in found if kind != "email" or not address.fullmatch(value)] == []
