/** Records the messages of Spring Integration. Only this package needs Spring. */
package curator.logger.spring;
