# What a controller or trustee needs of Vault, with the default mounts and the prefix zeph.
# Give each party a prefix and a policy of its own. Its active and standby processes share them.

# A key for each owner, made at its first use and deleted when the owner is erased.
path "transit/encrypt/zeph-*" { capabilities = ["create", "update"] }
path "transit/decrypt/zeph-*" { capabilities = ["update"] }
path "transit/keys/zeph-*" { capabilities = ["read", "update", "delete"] }

# The witness, and a mark for each destroyed key.
path "secret/data/zeph/*" { capabilities = ["create", "read", "update"] }

path "auth/token/lookup-self" { capabilities = ["read"] }
path "auth/token/renew-self" { capabilities = ["update"] }
