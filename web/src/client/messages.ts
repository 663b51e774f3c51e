// The replies of protocol/openapi.yaml that a device reads.

export interface OfferedProfile {
  profile: string;
  model: string;
  dim: number;
  signInOnly?: boolean;
  linkCosine?: number;
}

export interface EnrollOptionsReply {
  user: string;
  origin: string;
  profiles: OfferedProfile[];
}

export interface Renewal {
  grant: string;
  profiles: OfferedProfile[];
}

export interface SignInReply {
  token: string;
  reenroll?: boolean;
  renewal?: Renewal;
}

export interface Standing {
  credential: string;
  user: string;
  label: string;
  createdAt: number;
}

export interface PasskeyReply {
  credential: string;
  profile: string;
  publicKey: string;
}
