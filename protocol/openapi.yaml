openapi: 3.0.3
info:
  title: faceveil
  version: "1"
  description: >-
    Face sign-in with protected templates. Paths are relative to the server's base URL, which may have a prefix.
    Bodies are JSON of at most 128 KiB (8 MiB for an import), and unknown fields are refused.
    docs/http-api.md gives the signed bytes and the meaning of each error code.
  license: { name: MIT }
paths:
  /v1/profiles:
    get:
      operationId: profiles
      summary: The profiles that are open to enrolment, in order of preference
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/ProfileList" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/enroll/options:
    post:
      operationId: enrollOptions
      summary: Learn the user, origin and profiles of a grant, without spending it
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/EnrollOptionsRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/EnrollOptions" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/enroll:
    post:
      operationId: enroll
      summary: Spend a grant on a new credential, or on a renewal
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/EnrollRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/EnrollResponse" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/challenge:
    post:
      operationId: challenge
      summary: Fetch a challenge for one attempt
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ChallengeRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/ChallengeResponse" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/sign-in:
    post:
      operationId: signIn
      summary: Make one attempt
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SignInRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/SignInResponse" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/standing:
    post:
      operationId: standing
      summary: Ask whether an attempt would be looked at
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/StandingRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/Standing" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/passkey:
    post:
      operationId: passkey
      summary: Find the credential that now stands for a passkey
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/PasskeyRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/PasskeyResponse" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /.well-known/jwks.json:
    get:
      operationId: keys
      summary: The keys that tokens are checked against
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/KeySet" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /healthz:
    get:
      operationId: live
      summary: The process answers
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /readyz:
    get:
      operationId: ready
      summary: The database answers
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/admin/grant:
    post:
      operationId: grant
      summary: Allow one enrolment of a user
      security: [{ adminToken: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/GrantRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/GrantResponse" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/admin/credentials:
    post:
      operationId: credentials
      summary: List a user's credentials
      security: [{ adminToken: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/UserRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/CredentialList" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/admin/revoke:
    post:
      operationId: revoke
      summary: Destroy one credential of a user, or the one that it has been renewed to
      security: [{ adminToken: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RevokeRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/Destroyed" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/admin/erase:
    post:
      operationId: erase
      summary: Destroy all credentials of a user, and cancel their unspent grants
      security: [{ adminToken: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/UserRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/Destroyed" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/admin/secrets:
    get:
      operationId: secrets
      summary: Count the records under each secret
      security: [{ adminToken: [] }]
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/SecretList" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/admin/reseal:
    post:
      operationId: reseal
      summary: Move one batch of records to the first secret
      security: [{ adminToken: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/BatchRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/ResealResponse" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/admin/export:
    post:
      operationId: export
      summary: Read one batch of sealed rows
      security: [{ adminToken: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/BatchRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/ExportResponse" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/admin/import:
    post:
      operationId: import
      summary: Add one batch of sealed rows
      security: [{ adminToken: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ImportRequest" } } }
      responses:
        "200":
          description: Done
          content: { application/json: { schema: { $ref: "#/components/schemas/ImportResponse" } } }
        default: { $ref: "#/components/responses/Refusal" }
components:
  securitySchemes:
    adminToken: { type: http, scheme: bearer }
  responses:
    Refusal:
      description: A refusal (4xx), or a database that does not answer (503)
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  schemas:
    Text: { type: string, maxLength: 256, description: At most 256 bytes of UTF-8 without control characters }
    CredentialID: { type: string, pattern: "^[0-9a-f]{32}$" }
    PublicKey:
      type: string
      pattern: "^([A-Za-z0-9_-]{43}|B[A-P][A-Za-z0-9_-]{85}|fvp1[A-Za-z0-9_-]{147})$"
      description: An Ed25519 key, an uncompressed P-256 point or a passkey's key, in unpadded base64url
    Handle:
      type: string
      pattern: "^fvp1[A-Za-z0-9_-]{82}$"
      description: A passkey's user handle, in unpadded base64url
    Signature:
      type: string
      pattern: "^[A-Za-z0-9_-]{86}$"
      description: Ed25519, or r and s of ECDSA with SHA-256, in unpadded base64url
    Template:
      type: string
      pattern: '^(fve1\.[A-Za-z0-9_-]+)?$'
      description: >-
        A protected template, encrypted with HPKE to the key that ends the grant or the challenge.
        A sign-in with an empty one only asks whether the credential exists
    Milliseconds: { type: integer, format: int64, description: Unix time in milliseconds }
    Microseconds: { type: integer, format: int64, description: Unix time in microseconds }
    Count: { type: integer, minimum: 0 }
    Code:
      type: string
      enum:
        - bad_request
        - bad_template
        - unauthorized
        - wrong_origin
        - bad_signature
        - bad_grant
        - grant_expired
        - grant_used
        - key_used
        - unknown_profile
        - bad_challenge
        - challenge_expired
        - challenge_used
        - no_match
        - disabled
        - revoked
        - profile_retired
        - bad_record
        - unknown_credential
        - not_found
        - method_not_allowed
        - too_large
        - wait
        - rate_limited
        - unavailable
    Error:
      type: object
      additionalProperties: false
      required: [code, message]
      properties:
        code: { $ref: "#/components/schemas/Code" }
        message: { type: string }
        retryAfter: { type: integer, description: Seconds before another try can succeed }
        attemptsLeft: { type: integer, description: Further failures in a row that disable the credential }
        reenroll: { type: boolean, description: The credential is finished or soon will be }
        challenge: { type: string, description: "With challenge_used, the challenge to try next" }
    ProfileList:
      type: object
      additionalProperties: false
      required: [profiles]
      properties:
        profiles: { type: array, items: { $ref: "#/components/schemas/OfferedProfile" } }
    EnrollOptionsRequest:
      type: object
      additionalProperties: false
      required: [grant]
      properties:
        grant: { type: string }
    EnrollOptions:
      type: object
      additionalProperties: false
      required: [user, origin, profiles]
      properties:
        user: { $ref: "#/components/schemas/Text" }
        origin: { $ref: "#/components/schemas/Text" }
        profiles: { type: array, items: { $ref: "#/components/schemas/OfferedProfile" } }
    OfferedProfile:
      type: object
      additionalProperties: false
      required: [profile, model, dim]
      properties:
        profile: { type: string }
        model: { type: string }
        dim: { $ref: "#/components/schemas/Count" }
        signInOnly: { type: boolean, description: The profile takes no new enrolment }
        linkCosine: { type: number, description: The least cosine that links two samples of one person }
    EnrollRequest:
      type: object
      additionalProperties: false
      required: [grant, profile, publicKey, template, signature]
      properties:
        grant: { type: string }
        profile: { type: string }
        label: { $ref: "#/components/schemas/Text" }
        replaces: { $ref: "#/components/schemas/CredentialID" }
        publicKey: { $ref: "#/components/schemas/PublicKey" }
        template: { $ref: "#/components/schemas/Template" }
        signature: { $ref: "#/components/schemas/Signature" }
        endorsement: { $ref: "#/components/schemas/Signature" }
    EnrollResponse:
      type: object
      additionalProperties: false
      required: [credential, user]
      properties:
        credential: { $ref: "#/components/schemas/CredentialID" }
        user: { $ref: "#/components/schemas/Text" }
    ChallengeRequest:
      type: object
      additionalProperties: false
      required: [credential]
      properties:
        credential: { $ref: "#/components/schemas/CredentialID" }
    ChallengeResponse:
      type: object
      additionalProperties: false
      required: [challenge]
      properties:
        challenge: { type: string }
    SignInRequest:
      type: object
      additionalProperties: false
      required: [credential, challenge, template, signature]
      properties:
        credential: { $ref: "#/components/schemas/CredentialID" }
        challenge: { type: string }
        nonce: { type: string, maxLength: 512 }
        template: { $ref: "#/components/schemas/Template" }
        signature: { $ref: "#/components/schemas/Signature" }
    StandingRequest:
      type: object
      additionalProperties: false
      required: [credential, challenge, signature]
      properties:
        credential: { $ref: "#/components/schemas/CredentialID" }
        challenge: { type: string }
        nonce: { type: string, maxLength: 512 }
        template: { type: string, maxLength: 0 }
        signature: { $ref: "#/components/schemas/Signature" }
    Standing:
      type: object
      additionalProperties: false
      required: [credential, user, label, createdAt]
      properties:
        credential: { $ref: "#/components/schemas/CredentialID" }
        user: { $ref: "#/components/schemas/Text" }
        label: { $ref: "#/components/schemas/Text" }
        createdAt: { $ref: "#/components/schemas/Milliseconds" }
    PasskeyRequest:
      type: object
      additionalProperties: false
      required: [handle]
      properties:
        handle: { $ref: "#/components/schemas/Handle" }
    PasskeyResponse:
      type: object
      additionalProperties: false
      required: [credential, profile, publicKey]
      properties:
        credential: { $ref: "#/components/schemas/CredentialID" }
        profile: { type: string }
        publicKey: { $ref: "#/components/schemas/PublicKey" }
    SignInResponse:
      type: object
      additionalProperties: false
      required: [token]
      properties:
        token: { type: string, description: "An EdDSA JWT: iss, sub, aud, cred, dev, enrolled_at, nonce, jti, iat, exp" }
        reenroll: { type: boolean, description: Most lifetime failures are used up }
        renewal: { $ref: "#/components/schemas/Renewal" }
    Renewal:
      type: object
      additionalProperties: false
      required: [grant, profiles]
      properties:
        grant: { type: string, description: "For /v1/enroll, with the old credential's endorsement" }
        profiles: { type: array, items: { $ref: "#/components/schemas/OfferedProfile" } }
    KeySet:
      type: object
      additionalProperties: false
      required: [keys]
      properties:
        keys: { type: array, items: { $ref: "#/components/schemas/TokenKey" } }
    TokenKey:
      type: object
      additionalProperties: false
      required: [kty, crv, alg, use, kid, x]
      properties:
        kty: { type: string, enum: [OKP] }
        crv: { type: string, enum: [Ed25519] }
        alg: { type: string, enum: [EdDSA] }
        use: { type: string, enum: [sig] }
        kid: { type: string }
        x: { type: string, pattern: "^[A-Za-z0-9_-]{43}$" }
    Health:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: { type: string, enum: [ok] }
    GrantRequest:
      type: object
      additionalProperties: false
      required: [user]
      properties:
        user: { $ref: "#/components/schemas/Text" }
        origin: { $ref: "#/components/schemas/Text" }
        consent: { $ref: "#/components/schemas/Text" }
    GrantResponse:
      type: object
      additionalProperties: false
      required: [grant, expiresAt]
      properties:
        grant: { type: string }
        expiresAt: { $ref: "#/components/schemas/Milliseconds" }
    UserRequest:
      type: object
      additionalProperties: false
      required: [user]
      properties:
        user: { $ref: "#/components/schemas/Text" }
    CredentialList:
      type: object
      additionalProperties: false
      required: [credentials]
      properties:
        credentials: { type: array, items: { $ref: "#/components/schemas/CredentialInfo" } }
    CredentialInfo:
      type: object
      additionalProperties: false
      required: [id, device, label, profile, origin, consent, status, failures, lifetimeFailures, createdAt]
      properties:
        id: { $ref: "#/components/schemas/CredentialID" }
        device: { type: string, pattern: "^[0-9a-f]{24}$", description: "The same across renewals, and a token's dev" }
        label: { $ref: "#/components/schemas/Text" }
        profile: { type: string }
        origin: { $ref: "#/components/schemas/Text" }
        consent: { $ref: "#/components/schemas/Text" }
        status: { type: string, enum: [active, waiting, disabled, retired] }
        failures: { $ref: "#/components/schemas/Count" }
        lifetimeFailures: { $ref: "#/components/schemas/Count" }
        createdAt: { $ref: "#/components/schemas/Milliseconds" }
        lastUsedAt: { $ref: "#/components/schemas/Milliseconds" }
        passkey:
          type: object
          description: Absent if one device holds the keys
          additionalProperties: false
          required: [handle, synced]
          properties:
            handle: { $ref: "#/components/schemas/Handle" }
            synced: { type: boolean, description: "Its backup state at the enrolment or the last renewal, as the device reported it" }
    RevokeRequest:
      type: object
      additionalProperties: false
      required: [user, credential]
      properties:
        user: { $ref: "#/components/schemas/Text" }
        credential: { $ref: "#/components/schemas/CredentialID" }
    Destroyed:
      type: object
      additionalProperties: false
      required: [destroyed]
      properties:
        destroyed: { $ref: "#/components/schemas/Count" }
    SecretList:
      type: object
      additionalProperties: false
      required: [secrets]
      properties:
        secrets: { type: array, items: { $ref: "#/components/schemas/SecretUse" } }
    SecretUse:
      type: object
      additionalProperties: false
      required: [id, records, held, writes]
      properties:
        id: { type: string }
        records: { $ref: "#/components/schemas/Count" }
        held: { type: boolean }
        writes: { type: boolean }
    BatchRequest:
      type: object
      additionalProperties: false
      properties:
        after: { type: string, description: The next of the step before }
        limit: { type: integer, minimum: 0, maximum: 1000 }
    ResealResponse:
      type: object
      additionalProperties: false
      required: [resealed]
      properties:
        resealed: { $ref: "#/components/schemas/Count" }
        unreadable: { type: array, items: { $ref: "#/components/schemas/CredentialID" } }
        next: { type: string, description: Absent when the pass is complete }
    ExportResponse:
      type: object
      additionalProperties: false
      required: [rows]
      properties:
        rows: { type: array, items: { $ref: "#/components/schemas/Row" } }
        next: { type: string, description: Absent when the pass is complete }
    ImportRequest:
      type: object
      additionalProperties: false
      required: [rows]
      properties:
        rows: { type: array, maxItems: 1000, items: { $ref: "#/components/schemas/Row" } }
    ImportResponse:
      type: object
      additionalProperties: false
      required: [added, destroyed]
      properties:
        added: { $ref: "#/components/schemas/Count" }
        destroyed: { $ref: "#/components/schemas/Count" }
    Row:
      type: object
      additionalProperties: false
      required: [id, grant]
      properties:
        id: { $ref: "#/components/schemas/CredentialID" }
        grant: { type: string }
        user: { $ref: "#/components/schemas/Text" }
        origin: { $ref: "#/components/schemas/Text" }
        label: { $ref: "#/components/schemas/Text" }
        consent: { $ref: "#/components/schemas/Text" }
        profile: { type: string }
        publicKey: { type: string, format: byte }
        secret: { type: string }
        record: { type: string, format: byte }
        created: { $ref: "#/components/schemas/Microseconds" }
        lastUsed: { $ref: "#/components/schemas/Microseconds" }
        failures: { $ref: "#/components/schemas/Count" }
        lifetimeFailures: { $ref: "#/components/schemas/Count" }
        lastChallenge: { $ref: "#/components/schemas/Microseconds" }
        waitUntil: { $ref: "#/components/schemas/Microseconds" }
