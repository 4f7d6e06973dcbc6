zeph_issuer_name: Zeph
