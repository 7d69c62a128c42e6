"""Credentials are refused, and notes about them are not. Every value here is made up at random."""

import pytest
from support import made_up, memo

# In a shape, {a36} stands for 36 letters of the kind "a".
SHAPES = [
    "AKIA{c16}",
    "aws_secret_access_key = {s40}",
    "ghp_{a36}",
    "github_pat_{a22}_{a59}",
    "glpat-{b20}",
    "sk-ant-api03-{b93}",
    "sk-proj-{b48}",
    "sk-{a48}",
    "sk_live_{a24}",
    "sk_test_{a24}",
    "whsec_{a32}",
    "xoxb-{d12}-{d13}-{a24}",
    "AIza{b35}",
    "ya29.{b60}",
    "hf_{l34}",
    "npm_{a36}",
    "gsk_{a52}",
    "shpat_{h32}",
    "dop_v1_{h64}",
    "key-{h32}",
    "SG.{b22}.{b43}",
    "{d10}:AA{b33}",
    "postgres://app:{a16}@db.internal:5432/shop",
    "redis://:{a20}@cache.internal",
    "https://hooks.slack.com/services/T{c8}/B{c10}/{a24}",
    "eyJ{b20}.eyJ{b40}.{b43}",
    "curl -H 'Authorization: Bearer {a32}'",
    "DB_PASSWORD={a16}",
    "the admin password is {p16}",
    '"clientSecret": "{b32}"',
    "API_KEY={h32}",
    "export DEPLOY_TOKEN='{a24}'",
    "-----BEGIN OPENSSH PRIVATE" + " KEY----- {s64}",
    "-----BEGIN PRIVATE" + " KEY-----\\n{s64}",
    "SONAR_TOKEN={h40}",
    "API_KEY={h8}-{h4}-{h4}-{h4}-{h12}",
    "https://{h40}@host.example/team/shop.git",
    "**Password:** {a16}",
    "the password for the staging database is {a16}",
    "la contraseña de pruebas es {a16}",
    "das Passwort für Staging lautet {a16}",
    "le mot de passe est : {a16}",
    "测试库的密码是{a16}，不要外传",
    "mysql -u root -p{a16} shop",
    "curl -s -u admin:{a16} localhost",
    "sshpass -p '{a16}' ssh box",
    "SIGNING_KEY={h64}",
    "DB_PASSWORD={a2};{a3},{a12}",
]
ORDINARY = [
    "fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
    "the cache key is 3f786850e387550fdab836ed7e6dc881de23001b",
    "tenant key: 123e4567-e89b-12d3-a456-426614174000",
    "use postgres://dev:dev@localhost/app",
    "use postgres://user:<password>@host or mysql://root:${DB_PASSWORD}@db",
    "branch sk-1234-add-login-to-the-admin-page",
    "branch task-refactor-the-authentication-middleware-for-real",
    "the secret is named github_pat_for_release_workflow",
    "keys start with sk-ant- or ghp_, see sk-learn-compatible-estimators",
    "set npm_config_registry and hf_hub_download",
    "send Bearer <token> or Bearer $TOKEN",
    "API_KEY=$OPENAI_API_KEY, token=${{ secrets.GITHUB_TOKEN }}, secret=process.env.STRIPE_WEBHOOK_SECRET",
    "SSH key: ~/.ssh/id_ed25519_github_work, key_file=/etc/ssl/private/k8s-prod-x509.pem",
    "max_tokens=128000000000000000 and password=correct-horse-battery-staple",
    "key: getUserByIdAndOrgName, token=useOAuth2RefreshToken",
    "the docs use AKIA" + "IOSFODNN7EXAMPLE and secret wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
    "the file must start with -----BEGIN RSA PRIVATE" + " KEY----- and end with a newline",
    "the Pro plan is price_1MoBy5LkdIwHu7ixZhnattbh, and pod api-7d9f8b6c5d-x2k4p crashed",
    "pin the image at sha256:" + "9f86d081884c7d65" * 4,
    "fixed the tokens ([6cda67e](https://host.example/commit/6cda67e3b9d97505a4c1e0f7b2d3a8c95e6f1a20))",
    made_up("the cache key is {h32}, Idempotency-Key: {a24}, and the object key is {a20}"),
    made_up("idempotency_token={h8}-{h4}-{h4}-{h4}-{h12}; signing key id {h16}; user.signingkey = {h16}"),
    made_up("key: uploads/{h8}-{h4}-{h4}-{h4}-{h12}/a.png, and the token bug was fixed in {h40}"),
    "**Password:** <password>; the password for staging is in 1Password; mysql -p$DB_PASSWORD",
    'curl -u admin:<password> localhost; sshpass -p "$PASS" ssh box; 密码是<password>',
    "the password reset page is src/PasswordResetV2Form.tsx; mysql -p shop_development",
    "basic authentication/authorization is off; the key x86_64-unknown-linux-gnu names the target",
]


@pytest.mark.parametrize("shape", SHAPES)
def test_nearly_every_value_of_a_shape_is_caught(shape):
    caught = sum(memo.holds_credential(f"we use {made_up(shape, seed)} there") for seed in range(200))
    assert caught >= 190


@pytest.mark.parametrize("shape", SHAPES[::4])
def test_note_nap_retire_and_import_refuse_without_an_echo(home, shape):
    secret = made_up(shape)
    (home.path / "in.md").write_text(f"- fine\n- {secret}\n")
    home.fill(8)
    for words in (["note"], ["nap", "0-7"], ["retire", "0", "--why"]):
        message = home.refused(*words, f"it is {secret}")
        assert "credential" in message
        assert secret[-12:] not in message
    message = home.refused("import", home.path / "in.md")
    assert "line 2" in message
    assert "credential" in message
    assert secret[-12:] not in message
    assert home.ok("note", "--allow-secret", f"it is {secret}") == "Saved as #8.\n"


def test_import_sees_a_private_key_that_spans_lines(home):
    (home.path / "in.md").write_text(made_up("# Deploy\n\n-----BEGIN RSA PRIVATE" + " KEY-----\n{s64}\n{s64}\n"))
    assert "credential" in home.refused("import", home.path / "in.md")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_no_credential(home, text):
    assert home.ok("note", text) == "Saved as #0.\n"


@pytest.mark.parametrize("shape", ["{a16}", "{l16}", "{p16}", "{h32}", "{h40}", "{s40}", "{b43}"])
def test_nearly_every_long_random_word_is_hidden_with_nothing_around_it_to_give_it_away(shape):
    hidden = sum(memo.without_values(made_up(shape, seed), []) == "[credential]" for seed in range(200))
    assert hidden >= 180


@pytest.mark.parametrize(
    "word",
    [
        "src/components/checkout/PaymentMethodSelectorV2.tsx",
        "tests/integration/test_oauth2_refresh_flow.py::test_expired_token",
        "getUserByIdAndOrgName",
        "XMLHttpRequestEventTarget",
        "x86_64-unknown-linux-gnu",
        "feature/SHOP-1234-add-k8s-probes",
        "20260105120000_add_public_ref",
        "-" * 40,
    ],
)
def test_a_long_path_or_identifier_is_not_hidden(word):
    assert memo.without_values(word, []) == word
