"""The keys here are made up, and put together at run time so that no scanner takes them for real."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.text.excerpt import Excerpt
from guardian.text.redaction import MASK, mask_fields, printable, redact
from tests.support import Watch, configure, stored_bytes
from tests.talk import Talk

BODY = "Zq7Lm2Xv9Rt4Bn6Kd1Hs8Wf3"
PREFIXES = ["sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "glpat-", "xoxb-", "hf_", "AIza", "sk_live_", "eyJ", ""]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_key_is_known_by_its_shape_even_where_an_excerpt_is_cut(prefix):
    for padding in (0, 170, 185):
        assert BODY[:6] not in str(Excerpt(f"{'. ' * (padding // 2)}use {prefix}{BODY} now"))


# Here the place alone tells, so even a secret that reads like a word is found.
NAMED = r"""
export DB_PASSWORD=§
DB_PASSWORD_PROD=§ ./run
API_KEY_2=§ ./run
PASS=§ DBPASS=§ PGPASSWORD=§ MYSQL_PWD=§ KEY=§ ./run
DB_PASSWORD=abcd&§ ./run
DB_PASSWORD=ab'§ ./run
DB_PASSWORD="two words \" §" ./run
run ${DB_PASSWORD:-§}
API_KEY: "§"
password: §
password: | §
token: §
**Password:** §
{"client_secret": "§", "secretKey": "§", "refreshToken":"§"}
curl -d "{\"password\": \"§\"}" h
os.environ['API_KEY'] = '§'
password: str = "§"
token := "§"
{ :password => '§' }
$env:GITHUB_TOKEN = "§"
java -Dspring.datasource.password=§ -jar a.jar
Server=db;Uid=app;Pwd=§;
npm config set //registry.example/:_authToken=§
aws configure set aws_secret_access_key §
ENV DB_PASSWORD §
define('DB_PASSWORD', '§');
client.setPassword("§")
page.fill('#password', '§')
['./run', '--password', '§']
- name: DB_PASSWORD value: §
[{"name": "API_TOKEN", "value": "§"}]
ParameterKey=DBPassword,ParameterValue=§
<add key="SmtpPassword" value="§"/>
<password>§</password>
<wsse:Password Type="text">§</wsse:Password>
postgres://app:§@db/shop
postgres://app:ab/§@db/x
smtp://me@example.org:§@mail
redis://:§@cache
app:§@tcp(db:3306)/shop
https://example.org/?access_token=§&x=1
https://example.org/x?key=§
https://example.org/x?next=a%3Fpassword%3D§
curl -u admin:§ example.org
curl -su bob:§ h
curl --proxy-user bob:§ h
curl -H 'Authorization: Bearer §'
curl -H 'Authorization: ApiKey §' h
curl -H 'Authorization: §' h
curl -H 'X-Auth-Token: §' h
curl -H 'Cookie: theme=dark; visit=§' h
curl -b 'visit=§' h
deploy --token §
keytool -storepass §
openssl rsa -passin pass:§
mysql -uroot -p§ shop
mariadb -uroot -p§
mongosh -u admin -p §
sqlcmd -S db -U sa -P §
redis-cli -h cache -a § ping
ldapsearch -D cn=admin -w §
unzip -P § a.zip
smbclient //host/share -U bob%§
sqlplus app/§@db
ALTER USER app WITH PASSWORD '§'
CREATE USER app IDENTIFIED BY '§'
ConvertTo-SecureString "§" -AsPlainText
echo § | docker login -u a --password-stdin
printf '%s' "§" | gh auth login --with-token
echo '§' | sudo -S reboot
echo bob:§ | chpasswd
docker login --password-stdin <<< §
htpasswd -cb .htpasswd bob §
rabbitmqctl add_user bob §
mc alias set s3 http://minio:9000 admin §
net user bob § /add
vault operator unseal §
mysqladmin -u root password §
redis-cli -h cache AUTH bob §
snmpwalk -v2c -c § router
cypher-shell -u neo4j -p §
jdbc:oracle:thin:scott/§@db:1521/shop
echo 'db:5432:shop:bob:§' > ~/.pgpass
Command '['mysql', '-u', 'root', '-p§']' returned non-zero exit status 1
Command '['sshpass', '-p', '§', 'ssh', 'box']' timed out
machine example.org login bob password §
gh secret set DEPLOY --body §
requests.get(url, auth=("bob", "§"))
smtp.login("bob", "§")
aws ssm put-parameter --name /shop/db --type SecureString --value §
az keyvault secret set --vault-name shop --name db --value §
kubectl create secret generic db --from-literal=url=§
dotnet user-secrets set Db:Login §
npm config set //example.org/:_authToken §
SET PASSWORD FOR 'bob'@'%' = '§'
expect "assword:"; send "§"
xfreerdp /u:bob /p:§ /v:box
vercel -t § deploy
op signin <<< §
the password is §.
密码：§
the root password on the staging box is probably still §
I changed the db password to § yesterday
Access denied for user 'root' using password §
username bob and password §, then run it
use admin / § to get in
creds are admin:§
sign in as bob with §
use § for the password
| password | § |
the master password, which is §, expires on Friday
§ is the password
The secret is "open § please"
Das Kennwort lautet §
la contraseña de la base de datos es §
密钥是§
""".strip().splitlines()
# Here it takes a word that looks made up.
NEARBY = r"""
the password for staging is §
Das Passwort ist §
我的密码是§
Log in with bob / § and look
Use § as the admin password
<key>password</key><string>§</string>
Error: invalid API key §
Error: 401 for §, which has expired
§ is not a valid API key
Here is the API key for the payments sandbox that we set up last week: §
user admin, pass §
the db pass is §
unlock it with §
Authentication failed for § (401)
./login.sh bob §
remote: Access denied for deploy:§
connect("db", "root", "§")
the 2FA code is §
пароль от базы §
""".strip().splitlines()
ORDINARY = r"""
Fix the login page: the password is required for guests, and the password reset link is broken
Committed as b67cccf. All 1219 tests pass, also for av-u240
{"max_output_tokens":200000,"yield_time_ms":1000}
Upgrade to React@18, see Issue#1234
pytest tests/test_token_refresh.py -k expired
FAILED tests/test_auth.py::test_password_reset - AssertionError: assert 401 == 200
KeyError: 'cents'
TokenExpiredError: jwt expired
SyntaxError: Unexpected token 'export'
FATAL: password authentication failed for user "app"
cat: /etc/passwd: Permission denied
src/auth/token.ts:12:5 - error TS2345: Argument of type 'string'
--- PASS: TestLedger (0.00s)
sorted(rows, key=lambda row: row.id)
run --max-tokens 4096 --password-file /run/secrets/db token_count=12 primary_key=True
curl -H "Authorization: Bearer $API_TOKEN" http://localhost:8080/users/@me
DB_PASSWORD=$DB_PASSWORD PWD=/srv/shop ./run
mkdir -p build && docker run -u 1000:1000 -p 8080:80 shop
git clone ssh://git@example.org/a.git && date -u +%H:%M:%S
grep -rn "password" src/
psql --no-password shop
Invalid token: expired
Error: secret "db-creds" not found
pip install google-auth==2.29.0
vault login -method=oidc
gh pr create --title "Rotate the secret" --body Done
/srv/shop/src/components/InvoiceTableHeader.tsx
16bc3214-7d1a-4c3e-9f20-5a6b7c8d9e0f
""".strip().splitlines()


@pytest.mark.parametrize("shape", [*NAMED, "-----BEGIN RSA PRIVATE" + " KEY-----\n§", "pass\x1b[0mword=§"])
def test_a_credential_is_known_by_its_place(shape):
    for secret in ("swordfish", "hunter2", "Tr0ub4dor!x"):
        assert secret[:6] not in str(Excerpt(shape.replace("§", secret)))


@pytest.mark.parametrize("shape", NEARBY)
def test_a_made_up_word_near_a_secrets_name_is_masked(shape):
    for secret in ("hunter2", "k9f2-77ab-q1zx", "3f2b8c1e-9a4d-4e7b-b6c5-1d2e3f4a5b6c", "48291736", "xKqPzLmWvB"):
        assert secret[-5:] not in str(Excerpt(shape.replace("§", secret)))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("./deploy.sh staging Winter2026!", "./deploy.sh staging §"),
        ("git clone https://x1yhunter2@git.example.org/a.git", "git clone https://§@git.example.org/a.git"),
        ("The passphrase is correct horse battery staple and it works", "The passphrase is § and it works"),
        ("Seed phrase: legal winner thank year wave. Import it.", "Seed phrase: §. Import it."),
    ],
)
def test_a_secret_is_masked_from_its_start_to_its_end(text, masked):
    assert redact(text) == masked.replace("§", MASK)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_only_the_secret_goes_and_once_is_enough():
    masked = redact("curl 'https://example.org/?token=hunter2&page=2' -H 'X-Api-Key: hunter2' -o out")
    assert masked == redact(masked) == f"curl 'https://example.org/?token={MASK}&page=2' -H 'X-Api-Key: {MASK}' -o out"


@pytest.mark.parametrize(
    "given",
    [
        {"password": "swordfish"},
        {"db": [{"options": {"clientSecret": "swordfish"}}]},
        {"credentials": {"first": "swordfish"}},
        {"auth": ["bob", "swordfish"]},
        {"env": [{"name": "DB_PASSWORD", "value": "swordfish"}]},
        {"ParameterValue": "swordfish", "ParameterKey": "ApiToken"},
        {"headers": [["X-Api-Key", "swordfish"]]},
        {"args": ["--token", "swordfish"]},
        {"element": "Password field", "ref": "e5", "text": "swordfish"},
        {"pin": 918273},
    ],
)
def test_a_tools_input_is_masked_by_its_keys_wherever_it_is_kept(guardian, home, given):
    configure(home)
    talk = Talk()
    for _ in range(5):
        talk.call("mcp__db__connect", {"host": "db7", **given}, "Error: refused", 1)
    talk.save(home / "runs" / "s.jsonl")
    guardian("run", "--once")
    kept = stored_bytes(home)
    assert b"mcp__db__connect db7" in kept
    assert b"swordfish" not in kept
    assert b"918273" not in kept


@pytest.mark.parametrize("given", [{"command": "mysql -pswordfish"}, {"login": [{"password": "swordfish"}]}])
@pytest.mark.parametrize("looks", [1, 2])
def test_an_error_that_repeats_its_calls_secret_does_not_give_it_away(home, given, looks):
    watch, talk, path = Watch(home), Talk(), home / "runs" / "s.jsonl"
    for n in range(5):
        talk.add("tool_call", id=f"c{n}", tool="run", input=given).save(path)
        if looks == 2:
            watch.step(30)
        talk.add("tool_result", id=f"c{n}", output="Error: cannot parse swordfish here", is_error=True).save(path)
    watch.step(30)
    kept = stored_bytes(home)
    assert (b"cannot parse [redacted] here" in kept, b"swordfish" in kept) == (True, False)


def test_ordinary_fields_are_left_alone():
    given = {"key": "Enter", "max_tokens": 4096, "use_auth": True, "tags": [{"name": "colour", "value": "red"}]}
    assert mask_fields(given) == given


@given(st.text())
def test_what_is_shown_is_one_line_without_controls(text):
    shown = printable(f"\x1b]0;title\x07{text}\x1b[31m\u202e\x9b")
    assert not any(char < " " or "\x7f" <= char <= "\x9f" or char == "\u202e" for char in shown)
