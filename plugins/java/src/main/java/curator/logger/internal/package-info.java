/** Masking, escaping, hashing and ids. These are not for applications, and may change. */
package curator.logger.internal;
