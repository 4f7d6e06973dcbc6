/** Signs people in at an OpenID provider, and verifies its tokens. See docs/sign-in.md. */
package io.zeph.cli.internal.oidc;
