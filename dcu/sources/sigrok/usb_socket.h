/*
 * sigrok tells like analyzers apart by conn=BUS.ADDRESS, but a device gets a new address whenever
 * it is plugged in or given its firmware. So it is known by its socket, which is a folder in sysfs.
 */
#pragma once

#define USB_SOCKETS "/sys/bus/usb/devices"

/* The caller frees what these give. NULL: there is no such device, or the socket is empty. */
char *usb_socket_find(const char *sockets, const char *conn);
char *usb_socket_conn(const char *socket);
