/**
 * Writes W3C PROV records into a service's logs, for Curator to read. Begin with {@link
 * curator.logger.ProvenanceLogger}.
 */
package curator.logger;
