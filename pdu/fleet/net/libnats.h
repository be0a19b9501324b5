/* The NATS client, which broker_new() loads. */
#pragma once

#include <nats/nats.h>

#include "base/loader.h"

#ifndef LIBNATS_FILE /* the Makefile gives it its version */
#define LIBNATS_FILE "libnats.so"
#endif

/* clang-format off */
#define LIBNATS_FUNCTIONS(X) \
    X(jsConsumerConfig_Init) X(jsConsumerInfo_Destroy) X(jsCtx_Destroy) X(jsMsgMetaData_Destroy) \
    X(jsOptions_Init) X(jsPubAck_Destroy) X(jsStreamConfig_Init) X(jsStreamInfo_Destroy) \
    X(js_AddConsumer) X(js_AddStream) X(js_GetLastMsg) X(js_GetMsg) X(js_GetStreamInfo) \
    X(js_Publish) X(natsConnection_Connect) X(natsConnection_Destroy) \
    X(natsConnection_FlushTimeout) X(natsConnection_GetLastError) \
    X(natsConnection_GetMaxPayload) X(natsConnection_IsReconnecting) X(natsConnection_JetStream) \
    X(natsConnection_PublishRequestString) X(natsConnection_PublishString) \
    X(natsConnection_RequestString) X(natsConnection_SubscribeSync) X(natsInbox_Create) \
    X(natsInbox_Destroy) X(natsMsgHeader_Get) X(natsMsg_Destroy) X(natsMsg_GetData) \
    X(natsMsg_GetDataLength) X(natsMsg_GetMetaData) X(natsMsg_GetReply) X(natsMsg_GetSequence) \
    X(natsMsg_GetTime) X(natsOptions_Create) X(natsOptions_Destroy) \
    X(natsOptions_LoadCATrustedCertificates) X(natsOptions_LoadCertificatesChain) \
    X(natsOptions_SetErrorHandler) X(natsOptions_SetFailRequestsOnDisconnect) \
    X(natsOptions_SetMaxReconnect) X(natsOptions_SetName) X(natsOptions_SetPingInterval) \
    X(natsOptions_SetReconnectWait) X(natsOptions_SetSecure) X(natsOptions_SetSendAsap) \
    X(natsOptions_SetServers) X(natsOptions_SetTimeout) X(natsOptions_SetToken) \
    X(natsOptions_SetUserCredentialsFromFiles) X(natsOptions_SetUserInfo) \
    X(natsOptions_SetWriteDeadline) X(natsSubscription_Destroy) X(natsSubscription_NextMsg) \
    X(natsSubscription_SetPendingLimits) X(natsSubscription_Unsubscribe) X(nats_GetLastError)
/* clang-format on */

extern struct libnats {
    LIBNATS_FUNCTIONS(LOADER_POINTER)
} libnats;
