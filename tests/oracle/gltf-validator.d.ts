declare module 'gltf-validator' {
  interface Message {
    code: string;
    pointer?: string;
    message: string;
    severity: number;
  }
  const validator: {
    validateBytes(bytes: Uint8Array, options: { maxIssues: number }): Promise<{ issues: { messages: Message[] } }>;
  };
  export default validator;
}
