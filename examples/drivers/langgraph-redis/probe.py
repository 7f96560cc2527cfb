"""Prints the row's configuration, with the versions of the server and its modules, or says why it will not do."""

import os
import sys

from redis import Redis, RedisError

NEED = "it needs a Redis with the JSON and search modules, such as Redis 8's own builds"
MODULES = ("ReJSON", "search")

if not (url := os.environ.get("MNEMOTEST_REDIS_URL")):
    sys.exit(f"{NEED}, and MNEMOTEST_REDIS_URL is not set")
try:
    server = Redis.from_url(url, socket_connect_timeout=5, socket_timeout=5).info()
except (RedisError, ValueError) as error:
    sys.exit(f"{NEED}, and the server in MNEMOTEST_REDIS_URL cannot be asked ({type(error).__name__})")

loaded = {module["name"]: module["ver"] for module in server.get("modules", [])}
if missing := [name for name in MODULES if name not in loaded]:
    sys.exit(f"{NEED}, and the server in MNEMOTEST_REDIS_URL lacks {' and '.join(missing)}")

# A module gives 2.10.5 as 21005.
versions = [f"{name} {loaded[name] // 10_000}.{loaded[name] // 100 % 100}.{loaded[name] % 100}" for name in MODULES]
print(f"RedisSaver on Redis {server['redis_version']} with {' and '.join(versions)}, read with get_tuple() and list()")
